/** What the page needs from its surroundings. `src/host.rs` has the other side. */

import { copy } from './clipboard.ts'
import { pack, unpack } from './packed.ts'

/** Several times what a browser's storage holds. */
const UNPACKED_CHARS = 32 * 1024 * 1024

interface Text {
  en: string
  zh: string
}

/** Prose as a lesson file has it. */
type Prose = string | Partial<Text> | undefined

export interface LessonEntry {
  name: string
  title: Prose
  topic?: Prose
  summary?: Prose
  order?: number
}

/** Where things come from: all that differs between the site, an embed and the single file. */
export interface Sources {
  /** The course, in order. */
  lessons(): Promise<LessonEntry[]>
  /** `undefined` when there is no such lesson. */
  lessonText(name: string): Promise<string | undefined>
  /** The compiled engine. Asked for once, unless that fails. */
  engine(): Promise<WebAssembly.Module>
  newWorker(): Worker | Promise<Worker>
  /** The module `editor.js`. Asked for each time that the editor opens. */
  loadEditor(): Promise<unknown>
  /** Whether `redstep.html` lies beside the page. */
  offersDownload?: boolean
  /** What tells a teacher's hand-out from others, so that it has storage of its own. */
  handout?: string
  /** The text of `redstep.html`. An embed has none. */
  singleFile?(): Promise<string>
  /** The address that a link's fragment is added to. */
  siteAddress(): string
}

export interface RunningWorker {
  /** False while the engine is still downloading. */
  started: boolean
  post(request: unknown): void
  stop(): void
}

export interface Host extends Omit<Sources, 'engine' | 'newWorker'> {
  lessons(): Promise<(LessonEntry & Record<'title' | 'topic' | 'summary', Text>)[]>
  /** Only a whole site has one. */
  showTeacherPage?(parent: HTMLElement, chinese: boolean): void
  startWorker(onMessage: (message: unknown) => void, onUnavailable: (error: unknown) => void): RunningWorker
  copy(text: string): Promise<void>
  /** Text as gzip in base64, and back. */
  pack(text: string): Promise<string>
  unpack(packed: string): Promise<string>
  download(fileName: string, text: string): void
  languages(): string[]
  watchDarkMode(report: (dark: boolean) => void): () => void
}

export function createHost(sources: Sources): Host {
  const engine = once(() => sources.engine())
  return {
    ...sources,
    async lessons() {
      return (await sources.lessons()).map(({ name, title, topic, summary, order }) => ({
        name,
        order,
        title: inBothLanguages(title),
        topic: inBothLanguages(topic),
        summary: inBothLanguages(summary),
      }))
    },
    startWorker: (onMessage, onUnavailable) => startWorker(engine(), sources, onMessage, onUnavailable),
    copy,
    pack,
    unpack: unpackText,
    download,
    languages: () => [...navigator.languages],
    watchDarkMode(report) {
      const query = matchMedia('(prefers-color-scheme: dark)')
      const changed = (): void => report(query.matches)
      query.addEventListener('change', changed)
      changed()
      return () => query.removeEventListener('change', changed)
    },
  }
}

/** Shares one result among all callers. A failure is forgotten, so that trying again really does. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () =>
    (result ??= load().catch((error: unknown) => {
      result = undefined
      throw error
    }))
}

/** Stops early at a small file that unpacks without end. */
async function unpackText(packed: string): Promise<string> {
  const reader = unpack(packed).body?.pipeThrough(new TextDecoderStream()).getReader()
  let text = ''
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    text += piece.value
    if (text.length > UNPACKED_CHARS) throw new RangeError('too large')
  }
  return text
}

function inBothLanguages(prose: Prose = ''): Text {
  if (typeof prose === 'string') return { en: prose, zh: prose }
  return { en: prose.en ?? prose.zh ?? '', zh: prose.zh ?? prose.en ?? '' }
}

/** Requests wait until the engine has arrived. After `stop`, neither callback is called. */
function startWorker(
  engine: Promise<WebAssembly.Module>,
  sources: Sources,
  onMessage: (message: unknown) => void,
  onUnavailable: (error: unknown) => void,
): RunningWorker {
  const waiting: unknown[] = []
  let worker: Worker | undefined
  let stopped = false
  const running: RunningWorker = {
    started: false,
    post: (request) => (worker ? worker.postMessage(request) : void waiting.push(request)),
    stop() {
      stopped = true
      worker?.terminate()
    },
  }

  async function start(): Promise<void> {
    const wasm = await engine
    const created = await sources.newWorker()
    if (stopped) return created.terminate()
    created.onmessage = (event) => stopped || onMessage(event.data)
    created.onerror = (event) => {
      event.preventDefault()
      if (stopped) return
      // A script that could not be fetched gives a bare event; one that threw says why.
      if (event.message) onMessage({ Failed: event.message })
      else onUnavailable('worker.js')
    }
    for (const message of [{ wasm }, ...waiting.splice(0)]) created.postMessage(message)
    worker = created
    running.started = true
  }

  start().catch((error: unknown) => stopped || onUnavailable(error))
  return running
}

function download(fileName: string, text: string): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }))
  link.download = fileName
  link.click()
  // Nothing tells when the browser has read the blob.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
