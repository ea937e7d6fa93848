import type * as Files from 'node:fs/promises'
import type * as Net from 'node:net'
import type * as Threads from 'node:worker_threads'

interface NodeModules {
  'node:fs/promises': typeof Files
  'node:net': typeof Net
  'node:worker_threads': typeof Threads
}

export const IN_NODE = typeof process === 'object' && typeof process.versions?.node === 'string'

/** The name is a variable so that a bundler for the browser does not look for the module. */
export function importFromNode<Name extends keyof NodeModules>(name: Name): Promise<NodeModules[Name]> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<NodeModules[Name]>
}
