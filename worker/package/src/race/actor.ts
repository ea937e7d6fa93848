// The real code of one client in one run: it is told inputs, and what it does is noted as effects.
import type { Socket } from 'node:net'
import { setImmediate } from 'node:timers'
import { RACE_ADDRESS } from './address.ts'
import type { Tools } from './api.ts'
import type { Effect, Input } from './model.ts'
import { randomSource } from './random.ts'
import { context, type Sandboxed } from './sandbox.ts'
import type { Servers } from './server.ts'
import { callSite, type Sites } from './sites.ts'
import { keepAwake, takeOver, targetOf } from './socket.ts'
import { type Immediate, type Timeout, Timers } from './timers.ts'

/** What Node makes when code starts something that would end at a time of its own choosing. */
const UNSEEN: Record<string, string> = {
  FSREQCALLBACK: 'a file',
  FSREQPROMISE: 'a file',
  GETADDRINFOREQWRAP: 'DNS',
  QUERYWRAP: 'DNS',
  UDPSENDWRAP: 'UDP',
  PROCESSWRAP: 'another process',
  WORKER: 'a worker',
}

/** Requests that Node makes for `crypto` and `zlib`, whether or not they go to another thread. */
const MAYBE_THREADED = /REQUEST$|^ZLIB$/

/** One that has gone to another thread has a callback. */
interface Request {
  ondone?: unknown
  cb?: unknown
}

/** How ioredis and node-redis say that a command failed for want of a connection. */
const LOST_CONNECTION =
  /^(Abort|MaxRetriesPerRequest|SocketClosedUnexpectedly|ClientOffline|ClientClosed|DisconnectsClient|ReconnectStrategy)Error |Connection is closed|Stream isn't writeable|reconnected after WATCH|Command timed out/

/** A client that reads the clock this often in one step is waiting for it to move. */
const MOST_READINGS = 100_000

/** What the actors of one run have in common. */
export interface Stage {
  servers: Servers
  seed: number
  now: number
  effects: Effect[]
  readClock: boolean
  drew: boolean
  /** How many `step` calls have begun their work and not ended it. */
  working: number
  /** Set when a client does something that the search cannot follow. */
  unseen?: string
  usedFile?: boolean
}

interface Connection {
  socket: Socket
  unsent: Buffer[]
  isClosed: boolean
}

export class Actor implements Sandboxed {
  /** How the latest function that it was given ended. */
  ending: { value: unknown } | { error: unknown } | undefined
  readonly timers: Timers
  sites: Sites | undefined
  readonly #client: number
  readonly #name: string
  readonly #stage: Stage
  readonly #connections: Connection[] = []
  readonly #steps: ((() => void) | undefined)[] = []
  readonly #requests: Request[] = []
  #redis: Promise<unknown> | undefined
  #library: Record<string, unknown> | undefined
  readonly #random: () => number
  #readings = 0
  #isStopped = false

  constructor(client: number, name: string, stage: Stage, isDaemon: boolean) {
    this.#client = client
    this.#name = name
    this.#stage = stage
    this.timers = new Timers(client, isDaemon)
    this.#random = randomSource(stage.seed, client)
  }

  open(connect: (url: string) => unknown): void {
    this.#redis = context.run(this, async () => {
      const redis = await connect(`redis://${RACE_ADDRESS}`)
      this.#library = redis as Record<string, unknown>
      // Without a listener, node-redis would throw when a connection drops, and ioredis would print.
      ;(redis as Partial<NodeJS.EventEmitter> | undefined)?.on?.('error', () => {})
      this.sites?.watch(redis)
      return redis
    })
    this.#redis.catch(error => this.fail(error))
  }

  /** Runs a function on what `connect` made. */
  call(work: (redis: unknown, tools: Tools) => unknown): void {
    this.ending = undefined
    context.run(this, () => {
      this.#redis!.then(redis => work(redis, { step: this.#step })).then(
        value => this.#end({ value }, { kind: 'return', client: this.#client }),
        error => this.fail(error),
      )
    })
  }

  tell(input: Input): void {
    context.run(this, () => {
      try {
        if (input.kind === 'timer') this.timers.fire(input.timer)
        else if (input.kind === 'work') this.#steps[input.step]!()
        else if (input.kind === 'data') this.#receive(input.connection, Buffer.from(input.bytes, 'latin1'))
        else if (input.kind === 'closed') this.#receive(input.connection, null)
      } catch (error) {
        this.fail(error)
      }
    })
  }

  /** Adds the effects that are known only once the code is quiet. */
  flush(): void {
    this.#readings = 0
    for (const number of this.#connections.keys()) this.#flush(number)
    this.#stage.effects.push(...this.timers.takeEffects())
    if (this.#requests.splice(0).some(({ ondone, cb }) => ondone ?? cb)) this.#waitsFor('asynchronous crypto or zlib')
  }

  /**
   * The code hears nothing more, and nothing of it is left to keep Node running. Only an idle library is
   * closed, since closing a busy one would reject its commands and so set the code going again.
   */
  stop(isIdle: boolean): void {
    this.#isStopped = true
    this.timers.stop()
    const library = this.#library
    const close = library?.destroy ?? library?.disconnect
    if (!isIdle || typeof close !== 'function' || library?.isOpen === false) return
    context.run(this, () => {
      Promise.resolve().then(() => close.call(library) as unknown).catch(() => {})
      for (const { socket } of this.#connections.slice(0, 1)) socket.once('finish', () => socket.destroy())
    })
  }

  now(): number {
    this.#stage.readClock = true
    if (++this.#readings <= MOST_READINGS) return this.#stage.now
    this.#stage.unseen ??= `${this.#name} spins until the clock moves, which it does only while clients wait. Await a timer instead`
    // Only a clock that runs can get it out of its loop.
    return this.#stage.now + (this.#readings - MOST_READINGS) ** 2
  }

  random(): number {
    this.#stage.drew = true
    return this.#random()
  }

  connect(socket: Socket, args: unknown[]): void {
    const target = targetOf(socket, args)
    const connection = { socket, unsent: [] as Buffer[], isClosed: false }
    const number = this.#connections.length
    if (target !== RACE_ADDRESS || this.#isStopped) {
      this.#stage.unseen ??= `${this.#name} tried to connect to ${target}. Clients may reach only the address that connect is given; put a fake of anything else behind step()`
      return takeOver(socket, args, { written() {}, closed() {}, fail() {} })
    }
    this.#connections.push(connection)
    this.#stage.effects.push({ kind: 'open', client: this.#client, connection: number })
    takeOver(socket, args, {
      written: bytes => connection.unsent.push(bytes),
      closed: () => {
        if (connection.isClosed || this.#isStopped) return
        connection.isClosed = true
        this.#stage.effects.push({ kind: 'close', client: this.#client, connection: number })
      },
      fail: error => this.fail(error),
    })
    setImmediate(() => {
      if (socket.destroyed) return
      Object.assign(socket, { connecting: false }).emit('connect')
      socket.emit('ready')
    })
  }

  notice(type: string, resource: object): void {
    this.#stage.usedFile ||= type.startsWith('FSREQ')
    if (type === 'Timeout') this.timers.adopt(resource as Timeout)
    else if (type === 'Immediate') this.timers.watch(resource as Immediate)
    else if (UNSEEN[type]) this.#waitsFor(UNSEEN[type])
    else if (MAYBE_THREADED.test(type)) this.#requests.push(resource)
  }

  wroteElsewhere(): void {
    this.#stage.unseen ??= `${this.#name} used a connection that was not made from the address that connect is given. Hand your code the client that it is called with`
  }

  #waitsFor(thing: string): void {
    this.#stage.unseen ??= `${this.#name} waits for ${thing}, which the search cannot schedule. Do that before findRace, or put a fake behind step()`
  }

  fail(error: unknown): void {
    this.#end({ error }, { kind: 'throw', client: this.#client, lostConnection: isLostConnection(error) })
  }

  #end(ending: Actor['ending'], effect: Effect): void {
    if (this.#isStopped || (this.ending && 'error' in this.ending)) return
    this.ending = ending
    this.#stage.effects.push(effect)
  }

  readonly #step = <Value>(label: string, work?: () => Value | PromiseLike<Value>): Promise<Value> => {
    if (typeof label !== 'string' || (work !== undefined && typeof work !== 'function')) {
      throw new TypeError("step takes a label and a function, as in step('read the price', () => db.price)")
    }
    const step = [...this.#steps, undefined].indexOf(undefined)
    this.#stage.effects.push({ kind: 'step', client: this.#client, step, label, site: this.sites && callSite() })
    return new Promise<void>(resolve => (this.#steps[step] = resolve)).then(async () => {
      this.#steps[step] = undefined
      this.#stage.working++
      try {
        return (await work?.()) as Value
      } finally {
        this.#stage.working--
      }
    })
  }

  #receive(number: number, bytes: Buffer | null): void {
    const { socket } = this.#connections[number]!
    if (socket.destroyed) return
    keepAwake(socket)
    socket.push(bytes)
    // A socket that nobody reads would never notice its end.
    if (bytes === null) socket.read(0)
  }

  #flush(number: number): void {
    const connection = this.#connections[number]!
    if (connection.unsent.length === 0) return
    const [commands, rest] = this.#stage.servers.split(Buffer.concat(connection.unsent))
    connection.unsent = rest.length > 0 ? [rest] : []
    for (const words of commands) {
      this.#stage.effects.push({ kind: 'send', client: this.#client, connection: number, words, site: this.sites?.take(words) })
    }
  }
}

export function isLostConnection(error: unknown, depth = 0): boolean {
  if (typeof error !== 'object' || error === null || depth > 8) return false
  const { constructor, message, cause } = error as Error
  return LOST_CONNECTION.test(`${constructor?.name} ${message}`) || isLostConnection(cause, depth + 1)
}
