/** Sources for a site that is served as separate files. */

import { type LessonEntry, type Sources, once } from './host.ts'
import { gunzip } from './packed.ts'

export async function fetchOk(url: URL): Promise<Response> {
  const response = await fetch(url)
  if (!response.ok) throw new Error(`${url.pathname}: HTTP ${response.status}`)
  return response
}

/** The site's modules are stored gzipped. */
export async function fetchModule(url: URL): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await gunzip(await (await fetchOk(url)).blob()).arrayBuffer())
}

export function hostedSources(base: string | URL): Sources {
  const at = (path: string): URL => new URL(path, base)
  const lessons = once(async () => (await (await fetchOk(at('lessons/index.json'))).json()) as LessonEntry[])
  let editorAttempts = 0
  return {
    lessons,
    // Only listed lessons are fetched, so a name in a stranger's link cannot steer a request.
    async lessonText(name) {
      const entry = (await lessons()).find((lesson) => lesson.name.toLowerCase() === name.toLowerCase())
      return entry && (await fetchOk(at(`lessons/${encodeURIComponent(entry.name)}.toml`))).text()
    },
    engine: () => fetchModule(at('worker.wasm.bin')),
    newWorker: () => new Worker(at('worker.js')),
    // Browsers remember a failed import, so another try needs another address.
    loadEditor: once(() => import(at(editorAttempts++ ? `editor.js?try=${editorAttempts}` : 'editor.js').href)),
    offersDownload: true,
    singleFile: async () => (await fetchOk(at('redstep.html'))).text(),
    siteAddress: () => location.href.replace(/#.*/s, ''),
  }
}
