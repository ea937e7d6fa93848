import { readFileSync } from 'node:fs'
import { IMPORTS } from './instance.ts'
import { packageFile } from './package-file.ts'

let module: WebAssembly.Module | undefined

/** An instance of the engine, without waiting: fake timers may run far ahead of a file that is being read. */
export function instantiateNow(): WebAssembly.Instance {
  module ??= new WebAssembly.Module(readFileSync(packageFile('redstep.wasm')))
  return new WebAssembly.Instance(module, IMPORTS)
}
