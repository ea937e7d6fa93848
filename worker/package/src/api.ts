// The package's public types.

export interface EngineOptions {
  /** Decides SPOP, RANDOMKEY and the like. A whole number from 0 to 2^64 - 1; the default is 0. */
  seed?: number | bigint
  /** A virtual clock, the default, moves only with `advance`. A real one also follows `Date.now()`, faked or not. */
  clock?: 'virtual' | 'real'
  /** Where the clock starts, as a `Date` or in Unix milliseconds. */
  startTime?: number | Date
  /** Runs the engine in a worker, so that a long script never holds up the calling thread. */
  worker?: boolean
  limits?: Limits
  /** Where `redstep.wasm` is, or its contents, when it is not beside this module. */
  wasm?: string | URL | Uint8Array | ArrayBuffer
}

/** A command that would pass a limit fails with an error whose code is `REDSTEP`. */
export interface Limits {
  /** Bytes of keys and values in all databases. */
  dataBytes?: number
  /** Bytes in one string or one argument. */
  valueBytes?: number
  /** Bytes in one reply. */
  replyBytes?: number
  /** Bytes that Lua may allocate. */
  luaBytes?: number
  /** Work that one script may do before it counts as endless, in Lua instructions. */
  scriptBudget?: number
  /** Connections open at once. */
  clients?: number
}

export interface Engine {
  /** Opens a connection. All of an engine's connections share its data. */
  connect(): Connection
  /** Moves the clock forward, firing expiries and timeouts in order. */
  advance(milliseconds: number): Promise<void>
  /** Ends a busy script, even one that has written and is UNKILLABLE. Its writes stay. */
  stopScript(): Promise<void>
  /** The engine's time in Unix milliseconds. */
  now(): number
  /** In Node, serves any Redis client or process on 127.0.0.1. Without a `port`, it takes a free one. */
  listen(options?: { port?: number }): Promise<Listening>
  /** Removes every key, ends a busy script and accepts connections again. Scripts, settings and connections stay. */
  reset(): Promise<void>
  /** Breaks the connections of `listen` and `redstep/ioredis`. Those of `connect` stay. */
  dropConnections(): Promise<void>
  /** Drops those connections and refuses new ones, as a server that is down does. The data stays. */
  refuseConnections(): Promise<void>
  /** Ends `refuseConnections`. */
  acceptConnections(): Promise<void>
  /** Closes every connection and port, and frees the engine. */
  close(): void
}

export interface Listening {
  /** Such as `redis://127.0.0.1:40123`. */
  url: string
  port: number
  /** Frees the port and ends its connections. The engine goes on. */
  close: () => Promise<void>
}

export type Argument = string | number | bigint | Uint8Array

/** Booleans and maps reach only a connection that has sent `HELLO 3`. Errors stand inside EXEC's reply. */
export type Reply<Text = string> =
  | Text
  | string
  | number
  | bigint
  | boolean
  | null
  | ReplyError
  | Reply<Text>[]
  | Map<Reply<Text>, Reply<Text>>

export interface ConnectionEvents {
  /** A pub/sub message, as an array, or a MONITOR line, as a string. */
  push: Reply[] | string
  /** The same, with a message's strings as bytes. */
  pushBytes: Reply<Uint8Array>[] | string
  /** The connection has ended, and this is why. */
  close: Error
}

export type Listener<Name extends keyof ConnectionEvents> = (value: ConnectionEvents[Name]) => void

export interface Connection {
  /** Sends a command, and settles when it is served. An error reply rejects with a `ReplyError`. */
  call(command: Argument, ...args: Argument[]): Promise<Reply>
  /** Like `call`, but bulk strings come back as bytes. */
  callBytes(command: Argument, ...args: Argument[]): Promise<Reply<Uint8Array>>
  on<Name extends keyof ConnectionEvents>(name: Name, listener: Listener<Name>): this
  off<Name extends keyof ConnectionEvents>(name: Name, listener: Listener<Name>): this
  /** Disconnects. Calls that are still waiting reject. */
  close(): void
}

const REPLY_ERROR = Symbol.for('redstep.ReplyError')

/** An error reply. Its message is Redis's exact text, or starts with `REDSTEP` when it is Redstep's own. */
export class ReplyError extends Error {
  override name = 'ReplyError'
}

// `require` and `import` load separate copies of the class, which must know each other's errors.
// As a static method, this would be declared twice by `transpileDeclaration`.
Object.defineProperty(ReplyError, Symbol.hasInstance, {
  value(this: unknown, value: unknown): boolean {
    if (this !== ReplyError) return Function.prototype[Symbol.hasInstance].call(this, value)
    return typeof value === 'object' && value !== null && REPLY_ERROR in value
  },
})
Object.defineProperty(ReplyError.prototype, REPLY_ERROR, { value: true })
