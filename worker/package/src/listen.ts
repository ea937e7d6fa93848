import type { AddressInfo, Server, Socket } from 'node:net'
import { importFromNode, IN_NODE } from './node.ts'
import { soon } from './soon.ts'
import type { Stream, StreamReader } from './stream.ts'

const HOST = '127.0.0.1'

type OpenStream = (reader: StreamReader, address: string, localAddress: string) => Stream

/** A loopback port whose sockets are streams of an engine. */
export class Port {
  number: number
  readonly #server: Server
  readonly #sockets = new Set<Socket>()
  /** Opening and closing take turns. */
  #latest: Promise<unknown> = Promise.resolve()

  /** It is not open yet. */
  static async create(number: number, openStream: OpenStream): Promise<Port> {
    if (!IN_NODE) throw new Error('listen needs Node, since a browser cannot open a port')
    const { createServer } = await importFromNode('node:net')
    return new Port(createServer({ allowHalfOpen: true, noDelay: true }), number, openStream)
  }

  constructor(server: Server, number: number, openStream: OpenStream) {
    this.number = number
    this.#server = server.on('connection', socket => this.#serve(socket, openStream))
  }

  get url(): string {
    return `redis://${HOST}:${this.number}`
  }

  open(): Promise<void> {
    return this.#inTurn((resolve, reject) => {
      if (this.#server.listening) return resolve()
      this.#server.once('error', reject).listen(this.number, HOST, () => {
        this.number = (this.#server.off('error', reject).address() as AddressInfo).port
        resolve()
      })
    })
  }

  close(): Promise<void> {
    return this.#inTurn(resolve => {
      this.#server.close(() => resolve())
      for (const socket of this.#sockets) socket.destroy()
    })
  }

  #inTurn(work: (resolve: () => void, reject: (error: Error) => void) => void): Promise<void> {
    const done = this.#latest.then(() => new Promise<void>(work))
    this.#latest = done.catch(() => {})
    return done
  }

  #serve(socket: Socket, openStream: OpenStream): void {
    let paused = false
    const reader: StreamReader = {
      receive(bytes) {
        if (socket.write(bytes) || paused) return
        paused = true
        soon(() => paused && stream.pause())
      },
      closed: refusal => socket.end(refusal && `-${refusal}\r\n`, () => socket.destroy()),
    }
    const stream = openStream(reader, `${HOST}:${socket.remotePort}`, `${HOST}:${this.number}`)
    this.#sockets.add(socket)
    socket
      .on('data', (bytes: Uint8Array) => stream.write(bytes))
      .on('end', () => stream.end())
      .on('drain', () => {
        paused = false
        stream.resume()
      })
      // An error is followed by 'close'.
      .on('error', () => {})
      .on('close', () => {
        this.#sockets.delete(socket)
        stream.close()
      })
  }
}
