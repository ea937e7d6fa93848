import { build, type BuildOptions } from 'esbuild'
import { ROOT } from '../paths.ts'
import { type Mode, type ModuleName, moduleFiles } from './wasm.ts'

const MODULES: ModuleName[] = ['page', 'worker', 'engine']

/** Bundles a script or style sheet. Scripts import a module's wasm-bindgen glue as `wasm:page` and so on. */
export async function bundle(entry: string, mode: Mode, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    alias: Object.fromEntries(MODULES.map(name => [`wasm:${name}`, moduleFiles(name, mode).glue])),
    bundle: true,
    charset: 'utf8',
    format: 'esm',
    minify: mode === 'release',
    target: 'es2022',
    ...options,
    write: false,
  })
  return outputFiles.map(file => file.text).join('')
}
