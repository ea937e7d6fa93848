/**
 * Sources for a site that is served as separate files. Each release has its files in a folder of its own,
 * so no cache can mix two of them.
 */

import { type LessonEntry, type Sources, once } from './host.ts'
import { compileModule } from './module.ts'

interface HostedEntry extends LessonEntry {
  /** The folder of the release that it came with. A lesson that the site's owner has added has none. */
  release?: string
}

export async function fetchOk(url: URL): Promise<Response> {
  const response = await fetch(url)
  if (!response.ok) throw new Error(`${url.pathname}: HTTP ${response.status}`)
  return response
}

async function fetchModule(url: URL): Promise<WebAssembly.Module> {
  return compileModule(await (await fetchOk(url)).blob()).catch((cause: unknown) => {
    throw new Error(`${url.pathname}: the file is damaged, or is not a module for this browser`, { cause })
  })
}

/** `script` is the address of a file in the release's folder. */
export function hostedSources(script: string): Sources & { page(): Promise<WebAssembly.Module> } {
  const at = (path: string): URL => new URL(path, script)
  const release = at('.').pathname.split('/').at(-2) ?? ''
  const beside = (path: string): URL => at(`../${path}?v=${release}`)

  /** A page that a cache has kept, or that was open all along, may outlive its release. Work is saved on leaving. */
  async function moveToLatestRelease(): Promise<void> {
    const page = await (await fetch(location.href.replace(/#.*/s, ''), { cache: 'reload' })).text()
    const latest = /release-[0-9a-f]+(?=\/site\.js)/.exec(page)?.[0]
    if (latest && latest !== release) location.reload()
  }
  // If that fails too, the user hears of the first failure.
  const checkRelease = (): void => void moveToLatestRelease().catch(() => undefined)
  function orLatest<T>(load: () => Promise<T>): Promise<T> {
    return load().catch((error: unknown) => {
      checkRelease()
      throw error
    })
  }

  const lessons = once(async () => {
    const entries = (await (await fetchOk(beside('lessons/index.json'))).json()) as HostedEntry[]
    if (entries.some((entry) => (entry.release ?? release) !== release)) checkRelease()
    return entries
  })
  let editorAttempts = 0
  return {
    lessons,
    // Only listed lessons are fetched, so a name in a stranger's link cannot steer a request.
    async lessonText(name) {
      const entry = (await lessons()).find((lesson) => lesson.name.toLowerCase() === name.toLowerCase())
      if (!entry) return undefined
      // Some hosts, such as IIS, refuse to serve `.toml`.
      const file = `lessons/${encodeURIComponent(entry.name)}`
      if (entry.release) return orLatest(async () => (await fetchOk(at(`${file}.txt`))).text())
      return (await fetchOk(beside(`${file}.toml`)).catch((error: Error) => fetchOk(beside(`${file}.txt`)).catch(() => Promise.reject(error)))).text()
    },
    page: () => orLatest(() => fetchModule(at('page.wasm.bin'))),
    engine: () => orLatest(() => fetchModule(at('worker.wasm.bin'))),
    newWorker() {
      const worker = new Worker(at('worker.js'))
      worker.addEventListener('error', (event) => event.message || checkRelease())
      return worker
    },
    // Browsers remember a failed import, so another try needs another address.
    loadEditor: once(() => orLatest(() => import(at(editorAttempts++ ? `editor.js?try=${editorAttempts}` : 'editor.js').href))),
    offersDownload: true,
    singleFile: async () => (await fetchOk(beside('redstep.html'))).text(),
    siteAddress: () => location.href.replace(/#.*/s, ''),
  }
}
