// Engines that copy cheaply. worker/src/engine/copies.rs is the other end.
import { type Argument, type Reply, ReplyError } from '../api.ts'
import { Instance } from '../instance.ts'
import { instantiateNow } from '../load-now.ts'
import { HEADER_BYTES, prepareArguments, readReply, writeRequest } from '../wire.ts'
import { NoVerdict } from './model.ts'

const Request = { Create: 0, Copy: 1, Forget: 2, Split: 3, Look: 4, Connect: 5, Execute: 6, Disconnect: 7, TimeOut: 8, Advance: 9 } as const
const KINDS = ['reply', 'push', 'closed'] as const
/** A reply's event and connection, which stand before its value. */
const EVENT_BYTES = 5

export const START_TIME = 1_700_000_000_000

export interface ServerEvent {
  id: number
  kind: (typeof KINDS)[number]
  /** In RESP. */
  bytes: string
  value: Reply<Uint8Array>
}

export interface Outcome {
  events: ServerEvent[]
  /** It depended on the time. */
  timed: boolean
  /** It depended on something that fingerprints leave out. */
  unmergeable: boolean
  /** It depended on the seed. */
  seeded: boolean
  /** A script is running, and will never end. */
  busy: boolean
}

export interface Look {
  fingerprint: string
  /** When time alone next changes something, apart from timeouts that are due already. */
  deadline: number
  /** For each connection that was named: when its blocking command times out, and whether it is subscribed. */
  connections: [timeout: number | null, subscribed: boolean][]
}

function text(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1')
}

/** The module that holds the engines of one search. */
export class Servers {
  readonly #instance = new Instance(instantiateNow())
  #last = 0

  create(seed: number): Server {
    return this.start(Request.Create, seed)
  }

  /** The whole commands that `bytes` starts with, and what is left of it. */
  split(bytes: Buffer): [commands: string[][], rest: Buffer] {
    const answer = this.ask(Request.Split, 0, [bytes])
    if (answer instanceof ReplyError) throw new NoVerdict(`A client sent something that is no command: ${answer.message}`)
    const [commands, left] = answer as [Uint8Array[][], number]
    return [commands.map(words => words.map(text)), bytes.subarray(bytes.length - left)]
  }

  start(kind: number, argument: number): Server {
    this.ask(kind, ++this.#last, [argument])
    return new Server(this, this.#last)
  }

  ask(kind: number, server: number, args: Argument[]): unknown {
    const request = this.#instance.reserve(prepareArguments(args))
    const response = this.#instance.explore(writeRequest(request, kind, server, args))
    response.at += HEADER_BYTES + EVENT_BYTES
    return readReply(response, true)
  }
}

export class Server {
  readonly #servers: Servers
  readonly #number: number

  constructor(servers: Servers, number: number) {
    this.#servers = servers
    this.#number = number
  }

  copy(): Server {
    return this.#servers.start(Request.Copy, this.#number)
  }

  free(): void {
    this.#servers.ask(Request.Forget, this.#number, [])
  }

  connect(): number {
    return this.#servers.ask(Request.Connect, this.#number, []) as number
  }

  execute(id: number, words: string[]): Outcome {
    return this.#change(Request.Execute, [id, ...words.map(word => (/[\x80-\xff]/.test(word) ? Buffer.from(word, 'latin1') : word))])
  }

  disconnect(id: number): Outcome {
    return this.#change(Request.Disconnect, [id])
  }

  timeOut(id: number): Outcome {
    return this.#change(Request.TimeOut, [id])
  }

  /** Timeouts in the last millisecond wait for `timeOut`, since a push may come first. */
  advance(milliseconds: number): Outcome {
    return this.#change(Request.Advance, [milliseconds])
  }

  look(ids: number[]): Look {
    const answer = this.#servers.ask(Request.Look, this.#number, [...ids])
    const [fingerprint, deadline, connections] = answer as [Uint8Array, number | bigint | null, Look['connections']]
    return { fingerprint: text(fingerprint), deadline: Number(deadline ?? Infinity), connections }
  }

  #change(kind: number, args: Argument[]): Outcome {
    type Answer = [[number, 0 | 1 | 2, Uint8Array, Reply<Uint8Array>][], boolean, boolean, boolean, boolean]
    const [found, timed, unmergeable, seeded, busy] = this.#servers.ask(kind, this.#number, args) as Answer
    const events = found.map(([id, kind, bytes, value]) => ({ id, kind: KINDS[kind], bytes: text(bytes), value }))
    return { events, timed, unmergeable, seeded, busy }
  }
}
