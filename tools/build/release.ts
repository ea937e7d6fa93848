// Gives each release's files addresses of their own, so that no cache can mix two releases.
import { hash } from 'node:crypto'
import { bundle } from './bundle.ts'
import type { Files } from './files.ts'
import { courseFiles } from './lessons.ts'
import type { Mode } from './wasm.ts'

/** The site as it is served: the `hosted` files in the release's folder, and the page and `packed` files beside that. */
export async function layOutRelease(hosted: Files, packed: Files, mode: Mode): Promise<Files> {
  const digests = Object.entries({ ...hosted, ...packed }).map(([name, contents]) => name + hash('sha256', contents))
  const release = `release-${hash('sha256', digests.join()).slice(0, 12)}`
  const { 'index.html': page, ...assets } = hosted
  const own = {
    'index.html': String(page).replaceAll(/(?<=(href|src)=")(redstep\.css|site\.js)/g, `${release}/$&`),
    ...Object.fromEntries(Object.entries(assets).map(([name, contents]) => [`${release}/${name}`, contents])),
  }
  // Hand-outs are made from redstep.html.
  const offline = [...Object.keys(own), 'lessons/index.json', 'redstep.html']
  const define = { RELEASE: JSON.stringify(release), FILES: JSON.stringify(offline) }
  const serviceWorker = await bundle('web/offline/service-worker.ts', mode, { format: 'iife', define })
  return { ...own, ...packed, ...courseFiles(release), 'service-worker.js': serviceWorker }
}
