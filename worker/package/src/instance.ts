/** What worker/src/engine/mod.rs exports. Numbers are addresses and lengths in its memory. */
interface Exports {
  memory: WebAssembly.Memory
  reserve(length: number): number
  respond(length: number): number
  explore(length: number): number
}

/** What it imports. */
export const IMPORTS = { host: { milliseconds: (): number => performance.now() } }

/** Bytes, and a place in them. */
export interface Cursor {
  bytes: Uint8Array
  at: number
}

/** Requests up to this size share one buffer, so they cost a single call into the module. */
const USUAL_REQUEST_BYTES = 64 * 1024

/** One engine's WebAssembly instance. Requests are written, and responses read, in its own memory. */
export class Instance {
  readonly #exports: Exports
  #memory: Uint8Array = new Uint8Array()
  #usualRequest: number | undefined

  constructor({ exports }: WebAssembly.Instance) {
    this.#exports = exports as unknown as Exports
  }

  /** Where to write a request of at most `size` bytes. */
  reserve(size: number): Cursor {
    if (size <= USUAL_REQUEST_BYTES) {
      return this.#cursor((this.#usualRequest ??= this.#exports.reserve(USUAL_REQUEST_BYTES)))
    }
    this.#usualRequest = undefined
    return this.#cursor(this.#exports.reserve(size))
  }

  /** Carries out the request. The response lasts until the next one. */
  respond(length: number): Cursor {
    return this.#cursor(this.#exports.respond(length))
  }

  /** The same, for a request of `findRace`. */
  explore(length: number): Cursor {
    return this.#cursor(this.#exports.explore(length))
  }

  #cursor(address: number): Cursor {
    // Growing the memory empties every view of it.
    if (this.#memory.length === 0) this.#memory = new Uint8Array(this.#exports.memory.buffer)
    return { bytes: this.#memory, at: address >>> 0 }
  }
}
