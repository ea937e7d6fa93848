// The timers of one client. Node makes them as usual, but they fire only when the schedule says so.
import { AsyncResource } from 'node:async_hooks'
import { clearImmediate, clearTimeout } from 'node:timers'
import type { Effect } from './model.ts'

/** These fields are not documented, but they are the same in every Node that the package supports. */
export interface Timeout extends NodeJS.Timeout {
  _idleTimeout: number
  _repeat: number | null
  _destroyed: boolean
  _timerArgs: unknown[] | undefined
}

export interface Immediate extends NodeJS.Immediate {
  _destroyed: boolean
}

const NEVER = 2 ** 31 - 1

interface Timer {
  timeout: Timeout
  delay: number
  /** Keeps the stores of the client's own `AsyncLocalStorage`s. */
  scope: AsyncResource
}

export class Timers {
  readonly #client: number
  readonly #isDaemon: boolean
  readonly #all: Timeout[] = []
  /** Timers that the world knows, at their numbers. A number is used again, so that the laps of a loop look alike. */
  readonly #known: (Timer | undefined)[] = []
  /** Timers that were set or refreshed since the world last heard. */
  readonly #fresh = new Set<Timer>()
  #immediates: Immediate[] = []
  #isStopped = false

  constructor(client: number, isDaemon: boolean) {
    this.#client = client
    this.#isDaemon = isDaemon
  }

  /** Called while Node is making the timer, before it is put in line. */
  adopt(timeout: Timeout): void {
    const timer = { timeout, delay: Math.trunc(timeout._idleTimeout), scope: new AsyncResource('RedstepTimer') }
    timeout._idleTimeout = NEVER
    if (this.#isStopped) return process.nextTick(clearTimeout, timeout)
    timeout.refresh = () => {
      this.#fresh.add(timer)
      return timeout
    }
    this.#all.push(timeout)
    this.#fresh.add(timer)
  }

  watch(immediate: Immediate): void {
    if (this.#isStopped) process.nextTick(clearImmediate, immediate)
    else this.#immediates.push(immediate)
  }

  get hasImmediates(): boolean {
    if (this.#immediates.length > 0) this.#immediates = this.#immediates.filter(immediate => !immediate._destroyed)
    return this.#immediates.length > 0
  }

  fire(number: number): void {
    const timer = this.#known[number]!
    const { timeout, scope } = timer
    this.#known[number] = undefined
    if (timeout._repeat) this.#fresh.add(timer)
    scope.runInAsyncScope(Reflect.get(timeout, '_onTimeout') as (...args: unknown[]) => void, timeout, ...(timeout._timerArgs ?? []))
  }

  /** What has changed since the last call. */
  takeEffects(): Effect[] {
    const client = this.#client
    const effects: Effect[] = []
    for (const [number, timer] of this.#known.entries()) {
      if (!timer || !(timer.timeout._destroyed || this.#fresh.has(timer))) continue
      this.#known[number] = undefined
      effects.push({ kind: 'clear', client, timer: number })
    }
    for (const timer of this.#fresh) {
      const { timeout, delay } = timer
      if (timeout._destroyed) continue
      const number = [...this.#known, undefined].indexOf(undefined)
      this.#known[number] = timer
      effects.push({ kind: 'set', client, timer: number, delay, holds: timeout.hasRef() && (this.#isDaemon || !timeout._repeat) })
    }
    this.#fresh.clear()
    return effects
  }

  stop(): void {
    this.#isStopped = true
    for (const timeout of this.#all) clearTimeout(timeout)
    for (const immediate of this.#immediates) clearImmediate(immediate)
  }
}
