/** The page's and the worker's WebAssembly travel as xz, which is a sixth smaller than gzip. */

import { XzReadableStream } from 'xz-decompress'
import { type Sources, once } from './host.ts'
import { type Assets, fromBase64, unpackScript } from './packed.ts'

export async function compileModule(xz: Blob): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await new Response(new XzReadableStream(xz.stream())).arrayBuffer())
}

export function unpackModule(packed: string): Promise<WebAssembly.Module> {
  return compileModule(fromBase64(packed))
}

export function packedEngine(assets: Assets): Pick<Sources, 'engine' | 'newWorker'> {
  const workerAddress = once(() => unpackScript(assets['worker.js']))
  return {
    engine: () => unpackModule(assets['worker.wasm']),
    newWorker: async () => new Worker(await workerAddress()),
  }
}
