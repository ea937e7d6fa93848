import { execFileSync } from 'node:child_process'
import type { Mode } from './wasm.ts'

/** Packs a module as `web/host/module.ts` unpacks it. WebAssembly has no alignment, hence `pb=0`. */
export function xz(path: string, mode: Mode): Buffer {
  const filter = mode === 'release' ? 'preset=6e,pb=0' : 'preset=0'
  return execFileSync('xz', ['--stdout', '--threads=1', '--check=crc32', `--lzma2=${filter}`, path], { maxBuffer: Infinity })
}
