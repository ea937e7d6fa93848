/** `embed-app.js`: the engine and the page, without the course. */

import init, { Engine } from 'wasm:page'
import { missingFeature } from '../host/boot.ts'
import { importClassic } from '../host/classic-script.ts'
import { createHost, once } from '../host/host.ts'
import { fetchOk } from '../host/hosted.ts'
import { packedEngine, unpackModule } from '../host/module.ts'
import { type Assets, packedCourse, unpack } from '../host/packed.ts'

/** The build fills this in. */
declare const ASSETS: Assets

export interface Lesson {
  name?: string
  /** A whole address. */
  src?: string
  variant?: string
}

export interface App {
  styles: CSSStyleSheet
  newEngine(): Engine
  open(engine: Engine, lesson: Lesson): void
}

/** `beside` gives the address of another file of the site. */
export async function start(beside: (name: string) => string): Promise<App> {
  const missing = missingFeature()
  if (missing) throw new Error(`this browser lacks ${missing}`)
  const styles = await new CSSStyleSheet().replace(await unpack(ASSETS['redstep.css']).text())
  await init({ module_or_path: await unpackModule(ASSETS['page.wasm']) })

  /** Lesson files that this page's own `src` attributes name. Nothing else is ever fetched. */
  const files = new Set<string>()
  const course = packedCourse(async () => (await importClassic<typeof import('./course.ts')>(beside('embed-course.js'))).packed)
  const host = createHost({
    ...packedEngine(ASSETS),
    lessons: () => course.lessons(),
    lessonText: async (name) => (files.has(name) ? readLessonFile(new URL(name)) : course.lessonText(name)),
    loadEditor: once(() => importClassic(beside('embed-editor.js'))),
    siteAddress: () => new URL('.', beside('embed.js')).href,
  })
  return {
    styles,
    newEngine: () => new Engine(host),
    open(engine, { name, src, variant }) {
      if (src) files.add(src)
      engine.open(src ?? name, variant)
    },
  }
}

async function readLessonFile(address: URL): Promise<string> {
  if (address.protocol === 'file:') throw new Error('a page opened from disk may not read other files; serve its folder instead')
  return (await fetchOk(address)).text()
}
