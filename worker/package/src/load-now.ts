import { existsSync, readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { IMPORTS } from './instance.ts'
import { packageFile } from './package-file.ts'

let module: WebAssembly.Module | undefined

/** An instance of the engine, without waiting: fake timers may run far ahead of a file that is being read. */
export function instantiateNow(): WebAssembly.Instance {
  module ??= new WebAssembly.Module(readFileSync(findModule()))
  return new WebAssembly.Instance(module, IMPORTS)
}

/** A server's bundler gives CommonJS a made-up `__filename`, so the package is also looked for from the working directory. */
function findModule(): URL {
  const beside = packageFile('redstep.wasm')
  const here = pathToFileURL(`${process.cwd()}/`)
  const installed = here.pathname.split('/').map((_, depth) => new URL(`${'../'.repeat(depth)}node_modules/redstep/redstep.wasm`, here))
  return [beside, ...installed].find(file => existsSync(file)) ?? beside
}
