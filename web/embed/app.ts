/** `embed-app.js`: the heavy part of the elements, loaded once the first of them nears the viewport. */

import init, { type Mounted, type Options, type Progress, mount } from 'wasm:page'
import { missingFeature } from '../host/boot.ts'
import { importClassic } from '../host/classic-script.ts'
import { type Host, createHost, once } from '../host/host.ts'
import { fetchOk } from '../host/hosted.ts'
import { type Assets, packedSources, unpack, unpackModule } from '../host/packed.ts'

/** The build fills these in. */
declare const ASSETS: Assets
declare const COURSE: string

export interface Embedded {
  /** Takes up the element's `lang` and `theme` again. */
  restyle(): void
  free(): void
}

export type Embed = (element: HTMLElement, root: ShadowRoot, commands: string) => Embedded

/** The apps of each group, by the number of the console that each has to itself. */
const groups = new Map<string, Map<number, Mounted>>()
/** Lesson files that this page's own `src` attributes name. Nothing else is ever fetched. */
const lessonFiles = new Set<string>()

const loadPage = once(async () => {
  const missing = missingFeature()
  if (missing) throw new Error(`this browser lacks ${missing}`)
  const sheet = new CSSStyleSheet()
  await sheet.replace(await unpack(ASSETS['redstep.css']).text())
  await init({ module_or_path: await unpackModule(ASSETS['page.wasm']) })
  return sheet
})

let host: Host | undefined

export async function prepare(scriptAddress: string): Promise<Embed> {
  const sheet = await loadPage()
  const shared = (host ??= hostBeside(scriptAddress))
  return (element, root, commands) => {
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet]
    const container = Object.assign(document.createElement('div'), { className: 'embed' })
    root.replaceChildren(container)
    return embed(element, container, commands, shared)
  }
}

function hostBeside(scriptAddress: string): Host {
  const packed = packedSources(ASSETS, COURSE)
  return createHost({
    ...packed,
    lessonText: async (name) => (lessonFiles.has(name) ? (await fetchOk(new URL(name))).text() : packed.lessonText(name)),
    loadEditor: once(() => importClassic(new URL('embed-editor.js', scriptAddress).href)),
    siteAddress: () => new URL('.', scriptAddress).href,
  })
}

function embed(element: HTMLElement, container: HTMLElement, commands: string, host: Host): Embedded {
  const attribute = (name: string): string | undefined => element.getAttribute(name)?.trim() || undefined
  const language = (): string | undefined => element.closest('[lang]')?.getAttribute('lang') || undefined
  const group = membersOf(attribute('group'))
  let console = 0
  while (group.has(console)) console++

  const options: Options = { layout: 'console', commands, console, language: language(), theme: attribute('theme') }
  if (element.localName === 'redstep-lesson') {
    const source = attribute('src')
    const file = source && new URL(source, document.baseURI).href
    if (file) lessonFiles.add(file)
    Object.assign(options, { layout: 'lesson', lesson: file ?? attribute('name'), variant: attribute('variant') })
  }
  const [sibling] = group.values()
  const mounted = sibling ? sibling.mountSharing(container, options) : mount(container, host, options)
  group.set(console, mounted)
  mounted.watch(announcer(element))
  return {
    restyle() {
      mounted.setLanguage(language() ?? navigator.language)
      mounted.setTheme(attribute('theme') ?? '')
    },
    free() {
      group.delete(console)
      mounted.free()
    },
  }
}

function membersOf(group: string | undefined): Map<number, Mounted> {
  const members = (group && groups.get(group)) || new Map<number, Mounted>()
  if (group) groups.set(group, members)
  return members
}

function announcer(element: HTMLElement): (progress: Progress) => void {
  let last: Progress | undefined
  return (detail) => {
    if (JSON.stringify(detail) === JSON.stringify(last)) return
    const types = [last ? 'redstep-progress' : 'redstep-ready', ...(detail.solved && !last?.solved ? ['redstep-solved'] : [])]
    last = detail
    // A listener may remove the element, which must not happen in the middle of its own drawing.
    queueMicrotask(() => {
      for (const type of types) element.dispatchEvent(new CustomEvent(type, { bubbles: true, composed: true, detail }))
    })
  }
}
