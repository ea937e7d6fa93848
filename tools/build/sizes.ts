// What a user downloads, gzipped, against its budget.
import { globSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { DIST } from '../paths.ts'

export const BUDGETS = { engine: 500_000, firstStep: 1_100_000, singleFile: 1_700_000 }

const BEFORE_ANY_LESSON = ['index.html', 'lessons/index.json', 'release-*/{redstep.css,site.js,page.wasm.bin,worker.js,worker.wasm.bin}']

export function gzippedSize(contents: Uint8Array): number {
  // The default level, as most servers use.
  return gzipSync(contents).length
}

function sizeOf(path: string): number {
  return gzippedSize(readFileSync(join(DIST, path)))
}

/** Prints the sizes of what is in dist/, and returns whether all are within their budgets. */
export function reportSizes(): boolean {
  const row = (name: string, size: number, note = '') =>
    console.log(`${name.padEnd(44)}${size.toLocaleString('en').padStart(10)}${note}`)

  console.log('\nGzipped bytes')
  const siteFiles = globSync(['site/*', 'site/release-*/*', 'site/lessons/index.json'], { cwd: DIST }).sort()
  for (const path of [...siteFiles, 'package/index.js']) {
    if (statSync(join(DIST, path)).isFile()) row(path, sizeOf(path))
  }

  const largestLesson = Math.max(0, ...globSync('site/lessons/*.toml', { cwd: DIST }).map(sizeOf))
  const firstStep = globSync(BEFORE_ANY_LESSON, { cwd: join(DIST, 'site') }).reduce((sum, name) => sum + sizeOf(`site/${name}`), largestLesson)
  const budgeted: [string, number, number][] = [
    ['package/redstep.wasm', sizeOf('package/redstep.wasm'), BUDGETS.engine],
    ["up to any lesson's first step", firstStep, BUDGETS.firstStep],
    ['redstep.html', sizeOf('redstep.html'), BUDGETS.singleFile],
  ]
  for (const [name, size, budget] of budgeted) {
    row(name, size, `  ${size <= budget ? 'within' : 'OVER'} its budget of ${budget.toLocaleString('en')}`)
  }
  return budgeted.every(([, size, budget]) => size <= budget)
}
