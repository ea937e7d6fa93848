import { build, type BuildOptions } from 'esbuild'
import { OLDEST_BROWSERS } from '../oldest-browsers.ts'
import { ROOT } from '../paths.ts'
import { type Mode, moduleFiles, SITE_MODULES } from './wasm.ts'

/** Bundles a script or style sheet. Scripts import a module's wasm-bindgen glue as `wasm:page` or `wasm:worker`. */
export async function bundle(entry: string, mode: Mode, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    alias: Object.fromEntries(SITE_MODULES.map(name => [`wasm:${name}`, moduleFiles(name, mode).glue])),
    bundle: true,
    charset: 'utf8',
    format: 'esm',
    minify: mode === 'release',
    target: Object.entries(OLDEST_BROWSERS).map(([name, version]) => name + version),
    ...options,
    write: false,
  })
  return outputFiles.map(file => file.text).join('')
}
