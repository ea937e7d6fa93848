// Turns a socket that a library is about to connect into one whose other end is the search.
import type { Socket } from 'node:net'
import { RACE_ADDRESS } from './address.ts'

export interface SocketOwner {
  written(bytes: Buffer): void
  closed(): void
  fail(error: unknown): void
}

/** Where `socket.connect(...args)` would go. */
export function targetOf(socket: Socket, args: unknown[]): string {
  const [first, second] = args.flat()
  const options = typeof first === 'object' ? first : { port: first, host: typeof second === 'string' ? second : undefined }
  const { path, host = 'localhost', port } = options as { path?: string; host?: string; port?: number }
  return `${path ?? `${host}:${port}`}${'encrypted' in socket ? ' with TLS' : ''}`
}

export function takeOver(socket: Socket, args: unknown[], owner: SocketOwner): void {
  const [destroy, emit] = [socket._destroy.bind(socket), socket.emit.bind(socket)]
  const [remoteAddress, port] = RACE_ADDRESS.split(':')
  Object.defineProperties(socket, { remoteAddress: { value: remoteAddress }, remotePort: { value: Number(port) } })
  Object.assign(socket, {
    connecting: true,
    _read() {},
    _writev: null,
    _write(chunk: Buffer | string, encoding: BufferEncoding, done: () => void) {
      keepAwake(socket)
      owner.written(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk)
      done()
    },
    _final(done: () => void) {
      owner.closed()
      done()
    },
    _destroy(error: Error | null, done: (error?: Error | null) => void) {
      owner.closed()
      destroy(error, done)
    },
    // What a listener throws would otherwise end the whole process.
    emit(event: string, ...values: unknown[]) {
      try {
        return emit(event, ...values)
      } catch (error) {
        owner.fail(error)
        return true
      }
    },
  })
  const listener = args.flat().at(-1)
  if (typeof listener === 'function') socket.once('connect', listener as () => void)
}

/** Restarts the timer of `socket.setTimeout`, as real traffic does. */
export function keepAwake(socket: Socket): void {
  ;(socket as Socket & { _unrefTimer(): void })._unrefTimer()
}
