import { type Argument, type Connection, type ConnectionEvents, type Listener, type Reply, ReplyError } from './api.ts'
import type { Cursor } from './instance.ts'
import { soon } from './soon.ts'
import { prepareArguments, readReply } from './wire.ts'

/** What a connection needs of its engine. */
export interface Link {
  execute(args: Argument[], size: number): void
  disconnect(): void
  /** Has the engine look again at whether anybody awaits its next deadline. */
  expect(): void
}

interface WaitingCall {
  resolve(reply: Reply<Uint8Array>): void
  reject(error: Error): void
  asBytes: boolean
  next: WaitingCall | undefined
}

type Listeners = readonly ((value: never) => void)[]

const NOBODY = [] as const

export class WasmConnection implements Connection {
  readonly #link: Link
  readonly #listeners: Record<keyof ConnectionEvents, Listeners> = { push: NOBODY, pushBytes: NOBODY, close: NOBODY }
  // A linked queue, since shifting a long pipeline out of an array takes quadratic time.
  #oldest: WaitingCall | undefined
  #newest: WaitingCall | undefined
  #ended: Error | undefined

  constructor(link: Link) {
    this.#link = link
  }

  // These two are bound, so that they can be passed around without their connection.
  readonly call = (...args: Argument[]): Promise<Reply> => this.#send(args, false) as Promise<Reply>
  readonly callBytes = (...args: Argument[]): Promise<Reply<Uint8Array>> => this.#send(args, true)

  on<Name extends keyof ConnectionEvents>(name: Name, listener: Listener<Name>): this {
    this.#listeners[name] = [...this.#listenersOf(name), listener]
    if (name !== 'close') this.#link.expect()
    return this
  }

  off<Name extends keyof ConnectionEvents>(name: Name, listener: Listener<Name>): this {
    this.#listeners[name] = this.#listenersOf(name).filter(other => other !== listener)
    return this
  }

  close(): void {
    if (this.#ended) return
    this.#ended = closedError()
    this.#link.disconnect()
  }

  /** Whether its owner still expects to hear from the engine. */
  get expecting(): boolean {
    return this.#oldest !== undefined || this.#listeners.push.length + this.#listeners.pushBytes.length > 0
  }

  receiveReply(cursor: Cursor): void {
    const call = this.#oldest!
    const reply = readReply(cursor, call.asBytes)
    this.#oldest = call.next
    if (!call.next) this.#newest = undefined
    if (reply instanceof ReplyError) call.reject(reply)
    else call.resolve(reply)
  }

  receivePush(cursor: Cursor): void {
    if (this.#listeners.pushBytes.length > 0) {
      this.#emit('pushBytes', readReply({ ...cursor }, true) as ConnectionEvents['pushBytes'])
    }
    this.#emit('push', readReply(cursor, false) as ConnectionEvents['push'])
  }

  end(reason: Error): void {
    this.#ended = reason
    for (let call = this.#oldest; call; call = call.next) call.reject(reason)
    this.#oldest = this.#newest = undefined
    this.#emit('close', reason)
  }

  #send(args: Argument[], asBytes: boolean): Promise<Reply<Uint8Array>> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended
      if (args.length === 0) throw new TypeError('A call needs the name of a command')
      const size = prepareArguments(args)
      const call = { resolve, reject, asBytes, next: undefined }
      if (this.#newest) this.#newest.next = call
      else this.#oldest = call
      this.#newest = call
      this.#link.execute(args, size)
    })
  }

  #listenersOf(name: keyof ConnectionEvents): Listeners {
    if (Object.hasOwn(this.#listeners, name)) return this.#listeners[name]
    throw new TypeError(`There is no event '${name}'; there are ${Object.keys(this.#listeners).join(', ')}`)
  }

  /** Listeners run once the response has been read, so they may send commands, or throw, without harm. */
  #emit<Name extends keyof ConnectionEvents>(name: Name, value: ConnectionEvents[Name]): void {
    soon(() => {
      for (const listener of this.#listeners[name]) listener(value as never)
    })
  }
}

export function closedError(): Error {
  return new Error('The connection is closed')
}
