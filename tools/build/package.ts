import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BuildOptions } from 'esbuild'
import ts from 'typescript'
import { DIST, ROOT } from '../paths.ts'
import { bundle } from './bundle.ts'
import { commandFiles } from './command.ts'
import { type Files, writeDirectory } from './files.ts'
import { compile, type Mode, moduleFiles } from './wasm.ts'

const SOURCE = join(ROOT, 'worker/package')
/** The pages that its README links to. */
const GUIDES = ['ioredis.md', 'find-race.md']

/** Jest cannot run `import()` unless it is told to, and its jsdom has no TextEncoder and a URL of its own. */
const COMMON_JS: BuildOptions = {
  format: 'cjs',
  platform: 'node',
  supported: { 'dynamic-import': false },
  banner: {
    js: `'use strict';
const { TextDecoder, TextEncoder } = require('node:util');
const { URL, pathToFileURL } = require('node:url');
const moduleUrl = pathToFileURL(__filename).href;`,
  },
}

/** Writes the npm package, and returns its directory. */
export async function buildPackage(mode: Mode): Promise<string> {
  compile('engine', mode)
  const directory = join(DIST, 'package')
  writeDirectory(directory, {
    ...(await commandFiles(mode)),
    'package.json': readFileSync(join(SOURCE, 'package.json')),
    'README.md': readFileSync(join(ROOT, 'docs/javascript.md')),
    ...Object.fromEntries(GUIDES.map(name => [name, readFileSync(join(ROOT, 'docs', name))])),
    LICENSE: readFileSync(join(ROOT, 'LICENSE')),
    'redstep.wasm': readFileSync(moduleFiles('engine', mode).wasm),
    ...(await scripts(mode)),
    ...declarations(),
  })
  return directory
}

export async function scripts(mode: Mode): Promise<Files> {
  const thread = await bundle(join(SOURCE, 'src/thread.ts'), mode, { format: 'iife' })
  const define = { THREAD_SOURCE: JSON.stringify(thread) }
  // Not minified: they are small, and bundlers read their comments.
  const script = (entry: string, options: BuildOptions) =>
    bundle(join(SOURCE, 'src', entry), mode, { minify: false, packages: 'external', define, ...options })
  const commonJs = { ...COMMON_JS, define: { ...define, 'import.meta.url': 'moduleUrl' } }
  return {
    'index.js': await script('index.ts', {}),
    'index.cjs': await script('index.ts', commonJs),
    'race.js': await script('race/index.ts', { platform: 'node' }),
    'race.cjs': await script('race/index.ts', commonJs),
    'ioredis.js': source('ioredis/import.js'),
    'ioredis.cjs': await script('ioredis/index.ts', { ...commonJs, logOverride: { 'commonjs-variable-in-esm': 'silent' } }),
  }
}

/** Each file of declarations, once for `import` and once for `require`. */
function declarations(): Files {
  const declare = (name: string) => ts.transpileDeclaration(source(name), {}).outputText
  const texts = {
    index: declare('index.ts'),
    api: declare('api.ts'),
    race: declare('race/index.ts').replaceAll('./api.ts', './race-api.ts'),
    'race-api': declare('race/api.ts'),
    ioredis: source('ioredis/types.d.ts').replace('../api.ts', './api.ts'),
  }
  return Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) => [
      [`${name}.d.ts`, text.replace(/\.ts'/g, ".js'")],
      [`${name}.d.cts`, text.replace(/\.ts'/g, ".cjs'")],
    ]),
  )
}

function source(name: string): string {
  return readFileSync(join(SOURCE, 'src', name), 'utf8')
}
