// Carries requests to an engine, in this thread or in a worker, and its responses back.
import { type Cursor, Instance } from './instance.ts'
import { importFromNode, IN_NODE } from './node.ts'

/** The bundled text of thread.ts. Starting it from text works under every bundler and from any origin. */
declare const THREAD_SOURCE: string

export interface Receiver {
  receive(response: Cursor): void
  /** The engine has trapped, or its worker has died. */
  fail(cause: unknown): void
}

export interface Channel {
  listen(receiver: Receiver): void
  /** Where to write a request of at most `size` bytes. */
  reserve(size: number): Cursor
  /** Sends what was written. Each request gets one response, in order. */
  send(length: number): void
  close(): void
}

export function localChannel(module: WebAssembly.Instance): Channel {
  const instance = new Instance(module)
  let receiver: Receiver
  return {
    listen: listener => (receiver = listener),
    reserve: size => instance.reserve(size),
    send: length => receiver.receive(instance.respond(length)),
    close: () => {},
  }
}

export async function workerChannel(module: WebAssembly.Module): Promise<Channel> {
  let receiver: Receiver
  let request: Uint8Array<ArrayBuffer>
  let unanswered = 0
  const thread = await (IN_NODE ? startNodeThread : startWebThread)(
    bytes => {
      // An idle engine does not keep Node running.
      if (--unanswered === 0) thread.unref?.()
      receiver.receive({ bytes, at: 0 })
    },
    cause => receiver.fail(cause),
  )
  thread.postMessage(module, [])
  return {
    listen: listener => (receiver = listener),
    reserve: size => ({ bytes: (request = new Uint8Array(size)), at: 0 }),
    send(length) {
      if (unanswered++ === 0) thread.ref?.()
      thread.postMessage(request.subarray(0, length), [request.buffer])
    },
    close: () => void thread.terminate(),
  }
}

interface Thread {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void
  terminate(): unknown
  ref?(): void
  unref?(): void
}

type StartThread = (receive: (bytes: Uint8Array) => void, fail: (cause: unknown) => void) => Thread | Promise<Thread>

const startNodeThread: StartThread = async (receive, fail) => {
  const { Worker } = await importFromNode('node:worker_threads')
  return new Worker(THREAD_SOURCE, { eval: true, execArgv: [] }).on('message', receive).on('error', fail)
}

let threadAddress: string | undefined

const startWebThread: StartThread = (receive, fail) => {
  threadAddress ??= URL.createObjectURL(new Blob([THREAD_SOURCE], { type: 'text/javascript' }))
  const worker = new Worker(threadAddress)
  worker.onmessage = ({ data }: MessageEvent<Uint8Array>) => receive(data)
  worker.onerror = event => {
    event.preventDefault()
    fail(event.message ?? "its worker did not start; a Content-Security-Policy must allow 'worker-src blob:'")
  }
  return worker
}
