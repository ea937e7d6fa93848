import { type Argument, type Connection, type Engine, type ReplyError } from './api.ts'
import type { Channel, Receiver } from './channel.ts'
import { closedError, WasmConnection } from './connection.ts'
import type { Cursor } from './instance.ts'
import { RealClock } from './real-clock.ts'
import { Event, prepareArguments, readByte, readCount, readFloat, readReply, Request, writeRequest } from './wire.ts'

interface Awaited {
  /** Which request, counted from 1. */
  request: number
  resolve(): void
  reject(error: Error): void
}

export class WasmEngine implements Engine, Receiver {
  /** Dropped on closing, which frees the engine's memory. */
  #channel: Channel | undefined
  #clock: RealClock | undefined
  readonly #connections = new Map<number, WasmConnection>()
  #lastConnection = 0
  #requests = 0
  #responses = 0
  readonly #awaited: Awaited[] = []
  #now = 0
  #ended = new Error('The engine is closed')

  static async start(channel: Channel, settings: Argument[], realClock: boolean): Promise<Engine> {
    const engine = new WasmEngine()
    engine.#channel = channel
    channel.listen(engine)
    await engine.#ask(Request.Start, [realClock ? Date.now() : '', ...settings])
    if (realClock) engine.#clock = new RealClock(engine.#now, elapsed => engine.#tell(Request.Advance, 0, [elapsed]))
    return engine
  }

  connect(): Connection {
    if (!this.#channel) throw this.#ended
    const number = ++this.#lastConnection
    const connection = new WasmConnection({
      execute: (args, size) => {
        this.#clock?.catchUp()
        this.#send(Request.Execute, number, args, size)
      },
      disconnect: () => this.#tell(Request.Disconnect, number, []),
    })
    this.#connections.set(number, connection)
    this.#clock?.catchUp()
    this.#tell(Request.Connect, number, [])
    return connection
  }

  async advance(milliseconds: number): Promise<void> {
    if (typeof milliseconds !== 'number' || !(milliseconds >= 0 && milliseconds <= Number.MAX_SAFE_INTEGER)) {
      throw new RangeError(`advance needs a number of milliseconds, zero or more, not ${String(milliseconds)}`)
    }
    this.#clock?.catchUp()
    await this.#ask(Request.Advance, [Math.round(milliseconds)])
  }

  stopScript(): Promise<void> {
    return this.#ask(Request.StopScript, [])
  }

  now(): number {
    return this.#now + (this.#clock?.lag ?? 0)
  }

  close(): void {
    this.#clock?.stop()
    this.#channel?.close()
    this.#clock = this.#channel = undefined
    for (const connection of this.#connections.values()) connection.end(this.#ended)
    this.#connections.clear()
    for (const awaited of this.#awaited.splice(0)) awaited.reject(this.#ended)
  }

  fail(cause: unknown): void {
    this.#ended = new Error(`The Redstep engine has stopped: ${String(cause)}`, { cause })
    this.close()
  }

  receive(response: Cursor): void {
    if (!this.#channel) return
    readCount(response)
    this.#now = readFloat(response)
    const deadline = readFloat(response)
    for (let event = readByte(response); event !== Event.End; event = readByte(response)) {
      const number = readCount(response)
      const connection = this.#connections.get(number)!
      if (event === Event.Reply) {
        connection.receiveReply(response)
      } else if (event === Event.Push) {
        connection.receivePush(response)
      } else {
        const refusal = readReply(response, false) as ReplyError
        this.#connections.delete(number)
        connection.end(refusal.message ? refusal : closedError())
      }
    }
    this.#responses++
    if (this.#awaited.length > 0 && this.#awaited[0]!.request === this.#responses) this.#awaited.shift()!.resolve()
    if (this.#responses === this.#requests) this.#clock?.wakeAfter(deadline - this.#now, this.#anyoneExpecting)
  }

  readonly #anyoneExpecting = (): boolean => {
    for (const connection of this.#connections.values()) if (connection.expecting) return true
    return false
  }

  /** Sends a request that belongs to no connection, and waits for its response. */
  #ask(kind: number, args: Argument[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.#channel) throw this.#ended
      this.#awaited.push({ request: this.#requests + 1, resolve, reject })
      this.#tell(kind, 0, args)
    })
  }

  #tell(kind: number, connection: number, args: Argument[]): void {
    this.#send(kind, connection, args, prepareArguments(args))
  }

  #send(kind: number, connection: number, args: Argument[], size: number): void {
    const channel = this.#channel
    if (!channel) return
    this.#requests++
    try {
      channel.send(writeRequest(channel.reserve(size), kind, connection, args))
    } catch (trap) {
      this.fail(trap)
    }
  }
}
