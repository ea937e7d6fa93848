// The parts of the npm package that need no Rust of its user: the `redstep` command, and the site.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { BUILD, CARGO_TARGET, LAST_SITE, ROOT } from '../paths.ts'
import { bundle } from './bundle.ts'
import type { Files } from './files.ts'
import { progress, run } from './run.ts'
import { buildSite } from './site.ts'
import type { Mode } from './wasm.ts'

const TARGET = 'wasm32-unknown-unknown'
const BANNER = `#!/usr/bin/env node
// Includes sirv, @polka/url, mrmime and totalist: copyright Luke Edwards, under the MIT licence.`

export async function commandFiles(mode: Mode): Promise<Files> {
  progress(`Compiling the command (${mode})`)
  // The worker's profile, so that the crates they share are compiled once. Nobody downloads this module
  // into a page, so it is not worth wasm-opt's time.
  const profile = mode === 'release' ? ['--profile', 'wasm'] : []
  run('cargo', ['build', '--package', 'redstep-cli', '--target', TARGET, ...profile])
  const compiled = join(CARGO_TARGET, TARGET, mode === 'release' ? 'wasm' : 'debug', 'redstep.wasm')
  const directory = join(BUILD, mode, 'command')
  const flags = ['--target', 'web', '--no-typescript', '--omit-default-module-path', '--remove-name-section']
  run('wasm-bindgen', [compiled, ...flags, '--out-dir', directory])

  const alias = {
    'wasm:command': join(directory, 'redstep.js'),
    'redstep:host': join(ROOT, 'worker/command/host.ts'),
    'redstep:site': join(ROOT, 'worker/command/site.ts'),
  }
  const options = { alias, platform: 'node', minify: false, banner: { js: BANNER } } as const
  return {
    'bin/redstep.mjs': await bundle('worker/command/main.ts', mode, options),
    'bin/redstep.wasm': readFileSync(join(directory, 'redstep_bg.wasm')),
    ...siteFiles(existsSync(LAST_SITE) ? LAST_SITE : await buildSite(mode)),
  }
}

function siteFiles(site: string): Files {
  const paths = readdirSync(site, { recursive: true, encoding: 'utf8' }).filter(path => statSync(join(site, path)).isFile())
  return Object.fromEntries(paths.map(path => [`site/${path}`, readFileSync(join(site, path))]))
}
