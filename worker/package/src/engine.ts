import type { Argument, Connection, Engine, Listening, ReplyError } from './api.ts'
import type { Channel, Receiver } from './channel.ts'
import { closedError, WasmConnection } from './connection.ts'
import type { Cursor } from './instance.ts'
import { Port } from './listen.ts'
import { rejectUnknown, type Settings } from './options.ts'
import { RealClock } from './real-clock.ts'
import type { Stream, StreamReader } from './stream.ts'
import { Event, prepareArguments, readByte, readCount, readFloat, readReply, Request, writeRequest } from './wire.ts'

interface Awaited {
  /** Which request, counted from 1. */
  request: number
  resolve(): void
  reject(error: Error): void
}

export class WasmEngine implements Engine, Receiver {
  readonly started: Promise<void>
  /** Dropped on closing, which frees the engine's memory. */
  #channel: Channel | undefined
  #clock: RealClock | undefined
  readonly #connections = new Map<number, WasmConnection>()
  readonly #streams = new Map<number, StreamReader>()
  readonly #ports = new Set<Port>()
  #refuses = false
  #lastConnection = 0
  #requests = 0
  #responses = 0
  readonly #awaited: Awaited[] = []
  #now = 0
  /** How far `advance` has put a real clock ahead since the last reset. */
  #lead = 0
  #ended = new Error('The engine is closed')

  constructor(channel: Channel, { realClock, startTime, words }: Settings) {
    this.#channel = channel
    channel.listen(this)
    const now = Date.now()
    this.started = this.#ask(Request.Start, [Number(realClock), startTime ?? (realClock ? now : ''), ...words])
    if (realClock) {
      this.#clock = new RealClock(now, time => this.#tell(time < 0 ? Request.SetBack : Request.Advance, 0, [Math.abs(time)]))
    }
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
      expect: () => this.#clock && this.#tell(Request.Advance, 0, [0]),
    })
    this.#connections.set(number, connection)
    this.#clock?.catchUp()
    this.#tell(Request.Connect, number, [])
    return connection
  }

  get acceptsStreams(): boolean {
    return !this.#refuses && !this.isClosed
  }

  get isClosed(): boolean {
    return !this.#channel
  }

  /** The addresses are those that MONITOR and CLIENT LIST show. */
  readonly openStream = (reader: StreamReader, address: string, localAddress: string): Stream => {
    const number = ++this.#lastConnection
    const tell = (kind: number, ...args: Argument[]) => {
      this.#clock?.catchUp()
      this.#tell(kind, number, args)
    }
    this.#streams.set(number, reader)
    tell(Request.Accept, address, localAddress)
    return {
      write: bytes => tell(Request.Receive, bytes),
      end: () => tell(Request.EndInput),
      pause: () => tell(Request.Pause),
      resume: () => tell(Request.Resume),
      close: () => tell(Request.Disconnect),
    }
  }

  async listen(options: { port?: number } = {}): Promise<Listening> {
    if (typeof options !== 'object') throw new TypeError('listen takes its port as an option, as in listen({ port: 6379 })')
    rejectUnknown('option', options, ['port'])
    const port = await Port.create(options.port ?? 0, this.openStream)
    await port.open()
    this.#ports.add(port)
    if (!this.acceptsStreams) await port.close()
    if (this.isClosed) throw this.#ended
    const close = () => {
      this.#ports.delete(port)
      return port.close()
    }
    return { url: port.url, port: port.number, close }
  }

  async advance(milliseconds: number): Promise<void> {
    if (typeof milliseconds !== 'number' || !(milliseconds >= 0 && milliseconds <= Number.MAX_SAFE_INTEGER)) {
      throw new RangeError(`advance needs a number of milliseconds, zero or more, not ${String(milliseconds)}`)
    }
    this.#clock?.catchUp()
    if (this.#clock) this.#lead += Math.round(milliseconds)
    await this.#ask(Request.Advance, [Math.round(milliseconds)])
  }

  stopScript(): Promise<void> {
    return this.#ask(Request.StopScript, [])
  }

  now(): number {
    return this.#now + (this.#clock?.lag ?? 0)
  }

  async reset(): Promise<void> {
    if (this.#lead > 0) this.#tell(Request.SetBack, 0, [this.#lead])
    this.#lead = 0
    await Promise.all([this.#ask(Request.Clear, []), this.acceptConnections()])
  }

  dropConnections(): Promise<void> {
    for (const number of [...this.#streams.keys()]) this.#tell(Request.Disconnect, number, [])
    return this.#ask(Request.Advance, [0])
  }

  async refuseConnections(): Promise<void> {
    this.#refuses = true
    await Promise.all([this.dropConnections(), ...[...this.#ports].map(port => port.close())])
  }

  async acceptConnections(): Promise<void> {
    if (!this.#channel) throw this.#ended
    this.#refuses = false
    await Promise.all([...this.#ports].map(port => port.open()))
  }

  close(): void {
    this.#clock?.stop()
    this.#channel?.close()
    this.#clock = this.#channel = undefined
    for (const connection of this.#connections.values()) connection.end(this.#ended)
    for (const stream of this.#streams.values()) stream.closed('')
    for (const port of this.#ports) void port.close()
    for (const collection of [this.#connections, this.#streams, this.#ports]) collection.clear()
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
    const streamAwaits = readByte(response) === 1
    for (let event = readByte(response); event !== Event.End; event = readByte(response)) {
      const number = readCount(response)
      if (event === Event.Reply) this.#connections.get(number)!.receiveReply(response)
      else if (event === Event.Push) this.#connections.get(number)!.receivePush(response)
      else if (event === Event.Output) this.#streams.get(number)!.receive(readReply(response, true) as Uint8Array)
      else this.#closed(number, readReply(response, false) as ReplyError)
    }
    this.#responses++
    if (this.#awaited.length > 0 && this.#awaited[0]!.request === this.#responses) this.#awaited.shift()!.resolve()
    if (this.#clock && this.#responses === this.#requests) {
      // A timer that nobody awaits would keep Node running, and make `runAllTimers` expire every key.
      const awaited = deadline < Infinity && (streamAwaits || this.#anyoneExpecting())
      this.#clock.wakeAfter(awaited ? deadline - this.#now : Infinity)
    }
  }

  #closed(number: number, refusal: ReplyError): void {
    this.#connections.get(number)?.end(refusal.message ? refusal : closedError())
    this.#streams.get(number)?.closed(refusal.message)
    this.#connections.delete(number)
    this.#streams.delete(number)
  }

  #anyoneExpecting(): boolean {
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
