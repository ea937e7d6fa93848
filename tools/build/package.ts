import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { DIST, ROOT } from '../paths.ts'
import { bundle } from './bundle.ts'
import { commandFiles } from './command.ts'
import { writeDirectory } from './files.ts'
import { compile, type Mode, moduleFiles } from './wasm.ts'

const SOURCE = join(ROOT, 'worker/package')

/** Writes the npm package, and returns its directory. */
export async function buildPackage(mode: Mode): Promise<string> {
  compile('engine', mode)
  const thread = await bundle(join(SOURCE, 'src/thread.ts'), mode, { format: 'iife' })
  // Not minified: it is small, and bundlers read its comments.
  const options = { minify: false, define: { THREAD_SOURCE: JSON.stringify(thread) } }
  const directory = join(DIST, 'package')
  writeDirectory(directory, {
    ...(await commandFiles(mode)),
    'package.json': readFileSync(join(SOURCE, 'package.json')),
    'README.md': readFileSync(join(ROOT, 'docs/javascript.md')),
    LICENSE: readFileSync(join(ROOT, 'LICENSE')),
    'index.js': await bundle(join(SOURCE, 'src/index.ts'), mode, options),
    'index.d.ts': declarations('index.ts'),
    'api.d.ts': declarations('api.ts'),
    'redstep.wasm': readFileSync(moduleFiles('engine', mode).wasm),
  })
  return directory
}

function declarations(name: string): string {
  const { outputText } = ts.transpileDeclaration(readFileSync(join(SOURCE, 'src', name), 'utf8'), {})
  return outputText.replaceAll(".ts';", ".js';")
}
