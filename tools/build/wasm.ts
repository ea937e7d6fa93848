// Compiles the three WebAssembly modules: the page, its worker, and the npm package's engine.
import { hash } from 'node:crypto'
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BUILD, CARGO_TARGET } from '../paths.ts'
import { progress, run } from './run.ts'

export type Mode = 'debug' | 'release'
export type ModuleName = 'page' | 'worker' | 'engine'

export const SITE_MODULES: ModuleName[] = ['page', 'worker']

const TARGET = 'wasm32-unknown-unknown'
const FEATURES = ['exception-handling', 'bulk-memory', 'reference-types', 'nontrapping-float-to-int', 'sign-ext', 'multivalue']

/** Functions that are alike compress well while they stay whole and side by side. */
const SMALL_WHEN_COMPRESSED = [
  ...['--zero-filled-memory', '--low-memory-unused', '--one-caller-inline-max-function-size=10'],
  ...['merge-similar-functions', 'code-folding', 'local-cse'].map(pass => `--skip-pass=${pass}`),
  '--reorder-functions-by-name',
]
const LEVELS: Record<ModuleName, string[]> = { page: ['-Os', '-Os'], worker: ['-Os', '-Os'], engine: ['-O2'] }

/** The npm package has room in its budget for speed, except in the commands, which are most of the code. */
const FAST_CRATES = Object.entries({ 'mlua-sys': 2, redstep: '"s"', 'redstep-base': 2, 'redstep-lua': 2, 'redstep-worker': 2 })
  .flatMap(([crate, level]) => ['--config', `profile.wasm.package.${crate}.opt-level=${level}`])

/** Where a module's files are: wasm-bindgen's JavaScript, the module before wasm-opt, and the one to ship. */
export function moduleFiles(name: ModuleName, mode: Mode) {
  const directory = join(BUILD, mode, name)
  const crate = name === 'page' ? 'redstep-web' : 'redstep_worker'
  return {
    directory,
    glue: join(directory, `${crate}.js`),
    bound: join(directory, `${crate}_bg.wasm`),
    // Beside the directory, which Trunk empties on every build.
    wasm: `${directory}.wasm`,
  }
}

export function compile(name: ModuleName, mode: Mode): void {
  progress(`Compiling the ${name} (${mode})`)
  const { directory, bound, wasm } = moduleFiles(name, mode)
  mkdirSync(directory, { recursive: true })
  if (name === 'page') {
    run('trunk', ['build', '--skip-version-check', `--release=${mode === 'release'}`, '--dist', directory])
  } else if (name === 'worker') {
    const flags = ['--target', 'web', '--no-typescript', '--omit-default-module-path', '--out-dir', directory]
    run('wasm-bindgen', [compileWorkerCrate('session', mode), ...flags])
  } else {
    copyFileSync(compileWorkerCrate('engine', mode), bound)
  }
  if (mode === 'release') optimise(bound, wasm, [...LEVELS[name], ...SMALL_WHEN_COMPRESSED])
  else copyFileSync(bound, wasm)
}

/** Returns the path of the compiled module. */
function compileWorkerCrate(feature: string, mode: Mode): string {
  const release = mode === 'release'
  const selection = ['--package', 'redstep-worker', '--no-default-features', '--features', feature]
  const profile = release ? ['--profile', 'wasm', ...(feature === 'engine' ? FAST_CRATES : [])] : []
  run('cargo', ['build', ...selection, '--target', TARGET, ...profile])
  return join(CARGO_TARGET, TARGET, release ? 'wasm' : 'debug', 'redstep_worker.wasm')
}

/** Runs wasm-opt, which is slow, unless it has already made `output` from the same input. */
function optimise(input: string, output: string, passes: string[]): void {
  const flags = [...passes, '--strip-debug', '--strip-producers', ...FEATURES.map(feature => `--enable-${feature}`)]
  const stamp = `${output}.source`
  const source = `${hash('sha256', readFileSync(input))} ${flags.join(' ')}`
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === source) return
  progress('Optimising it')
  run('wasm-opt', [input, ...flags, '--output', output])
  writeFileSync(stamp, source)
}
