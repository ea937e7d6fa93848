import { gzipSync } from 'node:zlib'
import { gzipAsync } from '@gfx/zopfli'
import type { Mode } from './wasm.ts'

/** A release uses Zopfli, which is slow and writes ordinary gzip that is a twentieth smaller. */
export async function gzip(contents: string | Uint8Array, mode: Mode): Promise<Buffer> {
  if (mode === 'debug') return gzipSync(contents, { level: 1 })
  return Buffer.from(await gzipAsync(Buffer.from(contents), { numiterations: 5 }))
}
