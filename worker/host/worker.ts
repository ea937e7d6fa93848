/** The page's worker. Its first message is `{ wasm }`, the engine's module; the rest are requests. */

import init, { WorkerSession } from 'wasm:worker'
import { callTool, isToolCall } from './classroom.ts'

const requests: unknown[] = []
let session: WorkerSession | undefined
let scheduled = false

// Unlike a timer, a message to oneself is never delayed, and it lets the page's messages in first.
const turns = new MessageChannel()
turns.port1.onmessage = () => {
  scheduled = false
  takeTurn(true)
}

onmessage = ({ data }: MessageEvent<{ wasm: BufferSource | WebAssembly.Module }>) => {
  onmessage = ({ data: request }: MessageEvent<unknown>) => {
    requests.push(request)
    takeTurn(false)
  }
  init({ module_or_path: data.wasm })
    .then(() => {
      session = WorkerSession.start()
      takeTurn(false)
    })
    .catch(fail)
}

function takeTurn(mayWork: boolean): void {
  if (!session) return
  try {
    for (const request of requests.splice(0)) postMessage(isToolCall(request) ? callTool(request) : session.handle(request))
    if (mayWork && session.hasWork()) postMessage(session.work())
    if (session.hasWork() && !scheduled) {
      scheduled = true
      turns.port2.postMessage(null)
    }
  } catch (error) {
    fail(error)
  }
}

/** After a trap the module's memory cannot be trusted, so nothing more is asked of it. */
function fail(error: unknown): void {
  session = undefined
  postMessage({ Failed: error instanceof Error ? error.message : String(error) })
}
