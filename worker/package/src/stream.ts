// A connection that carries RESP as bytes, for `listen` and `redstep/ioredis`.

export interface Stream {
  write(bytes: Uint8Array): void
  /** Sends no more. What was sent is still answered. */
  end(): void
  /** Leaves output in the engine, where its limits apply. */
  pause(): void
  resume(): void
  close(): void
}

/** Its methods are called while a response is being read, so they must not call the engine. */
export interface StreamReader {
  receive(bytes: Uint8Array): void
  /** The engine has ended the connection. `refusal` is its error if it never accepted it. */
  closed(refusal: string): void
}
