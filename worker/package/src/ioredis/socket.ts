import { channel } from 'node:diagnostics_channel'
import { Duplex } from 'node:stream'
import { setImmediate } from 'node:timers'
import type { WasmEngine } from '../engine.ts'
import { MEMORY_WRITES } from '../race/address.ts'
import { soon } from '../soon.ts'
import type { Stream } from '../stream.ts'

/** Taken now, before fake timers can replace it. */
const nextTurn = setImmediate
/** After this many deliveries the event loop gets a turn, so that a polling loop cannot starve timers. */
const DELIVERIES_A_TURN = 1000
/** A request is copied into the module's memory, so a large write goes in parts. */
const PART_BYTES = 1 << 20

const writes = channel(MEMORY_WRITES)
let lastPort = 0

/** As much of a socket as ioredis uses, with an engine at its other end. */
export class MemorySocket extends Duplex {
  connecting = true
  #stream: Stream | undefined
  /** `null` is the end. */
  #arrived: (Uint8Array | null)[] = []
  #deliveries = 0

  constructor() {
    super({ allowHalfOpen: false })
  }

  open(engine: WasmEngine, address: string): void {
    if (this.destroyed || this.writableEnded) return void this.destroy()
    if (!engine.acceptsStreams) {
      return void this.destroy(Object.assign(new Error(`connect ECONNREFUSED ${address}`), { code: 'ECONNREFUSED', syscall: 'connect' }))
    }
    const closed = (refusal: string) => {
      if (refusal) this.#arrive(Buffer.from(`-${refusal}\r\n`))
      this.#arrive(null)
    }
    const receive = (bytes: Uint8Array) => this.#arrive(bytes)
    this.#stream = engine.openStream({ receive, closed }, `127.0.0.1:${50_001 + (lastPort++ % 15_000)}`, address)
    this.connecting = false
    this.emit('connect')
    this.emit('secureConnect')
  }

  override _read(): void {}

  override _write(bytes: Buffer, _encoding: string, done: () => void): void {
    writes.publish(this)
    for (let at = 0; at < bytes.length; at += PART_BYTES) this.#stream?.write(bytes.subarray(at, at + PART_BYTES))
    done()
  }

  override _final(done: () => void): void {
    this.#stream?.end()
    done()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#stream?.close()
    done(error)
  }

  readonly setNoDelay = (): this => this
  readonly setKeepAlive = (): this => this
  readonly setTimeout = (): this => this
  readonly ref = (): this => this
  readonly unref = (): this => this

  /** ioredis queues a command after writing it, so the reply must come later. */
  #arrive(bytes: Uint8Array | null): void {
    if (this.#arrived.push(bytes) > 1) return
    if (++this.#deliveries % DELIVERIES_A_TURN === 0) nextTurn(this.#deliver)
    else soon(this.#deliver)
  }

  readonly #deliver = (): void => {
    for (const bytes of this.#arrived.splice(0)) if (!this.destroyed) this.push(bytes)
  }
}
