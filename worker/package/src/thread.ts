// Runs in the worker. The first message is the compiled module, and the rest are requests.
import { IMPORTS, Instance } from './instance.ts'
import { importFromNode, IN_NODE } from './node.ts'
import { readCount } from './wire.ts'

type Message = WebAssembly.Module | Uint8Array
type Post = (response: Uint8Array, transfer: ArrayBuffer[]) => void

let instance: Instance

function handle(message: Message, post: Post): void {
  if (!(message instanceof Uint8Array)) {
    instance = new Instance(new WebAssembly.Instance(message, IMPORTS))
    return
  }
  const request = instance.reserve(message.length)
  request.bytes.set(message, request.at)
  const { bytes, at } = instance.respond(message.length)
  const response = bytes.slice(at, at + readCount({ bytes, at }))
  post(response, [response.buffer])
}

if (IN_NODE) {
  void importFromNode('node:worker_threads').then(({ parentPort }) => {
    parentPort!.on('message', (message: Message) => handle(message, (...args) => parentPort!.postMessage(...args)))
  })
} else {
  self.onmessage = ({ data }: MessageEvent<Message>) => handle(data, (response, transfer) => postMessage(response, { transfer }))
}
