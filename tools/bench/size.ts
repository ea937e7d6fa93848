import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { build } from 'esbuild'
import { gzippedSize } from '../build/sizes.ts'
import { ROOT } from '../paths.ts'
import { ENGINES } from './engines.ts'
import { printTable } from './measure.ts'

export async function reportSize(): Promise<void> {
  const rows = []
  for (const [name, { download }] of Object.entries(ENGINES)) {
    if (!download) continue
    const { outputFiles } = await build({
      stdin: { contents: download.entry, resolveDir: ROOT },
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
      logLevel: 'error',
      external: ['node:*', 'crypto', 'net', 'stream', 'events', 'module', 'ioredis', 'redis'],
    })
    const files = [...outputFiles.map(file => file.contents), ...download.assets.map(path => readFileSync(resolve(ROOT, path)))]
    const total = (size: (file: Uint8Array) => number) => files.reduce((sum, file) => sum + size(file), 0).toLocaleString('en')
    rows.push([name, total(file => file.length), total(gzippedSize)])
  }
  printTable('Bytes that a browser downloads, script and wasm together', ['Engine', 'Minified', 'Gzipped'], rows)
}
