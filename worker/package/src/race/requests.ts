// Requests that clients have handed to Node's other threads. Such a client wakes when its request ends,
// even after the search has given up on it, and must then still be inside the sandbox.
import { createHook } from 'node:async_hooks'
import { setTimeout } from 'node:timers/promises'

/** A client may make one request after another for ever. */
const MOST_MILLISECONDS = 1000

const open = new Set<number>()
const hook = createHook({ after: id => void open.delete(id) })

export function noteRequest(id: number, type: string, resource: object): void {
  const add = () => open.add(id) && hook.enable()
  if (/^(FSREQ|FILEHANDLECLOSEREQ|GETADDRINFO|QUERYWRAP)/.test(type)) add()
  // One of crypto's gets a callback, just after it is made, only if it goes to another thread.
  else if (type.endsWith('REQUEST')) process.nextTick(() => Boolean(Reflect.get(resource, 'ondone')) && add())
}

export async function outlastRequests(): Promise<void> {
  for (let waited = 0; open.size > 0 && waited < MOST_MILLISECONDS; waited++) await setTimeout(1)
  open.clear()
  hook.disable()
}
