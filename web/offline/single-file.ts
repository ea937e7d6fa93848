/** The entry point of `redstep.html`, which holds everything that it needs. */

import { createSiteHost } from '../classroom/page.ts'
import { bootSite } from '../host/boot.ts'
import { importClassic } from '../host/classic-script.ts'
import { once } from '../host/host.ts'
import { packedEngine, unpackModule } from '../host/module.ts'
import { type Assets, packedCourse, unpack, unpackScript } from '../host/packed.ts'
import { COURSE_ID, handoutName } from './course-file.ts'

// Taken before the app changes the document, since a teacher's copy is made from it.
const pristine = `<!doctype html>\n${document.documentElement.outerHTML}`
const dataIn = (id: string): string => document.getElementById(id)?.textContent ?? ''
const assets = JSON.parse(dataIn('assets')) as Assets & Record<'editor.js', string>
const course = dataIn(COURSE_ID)

const host = createSiteHost({
  ...packedEngine(assets),
  ...packedCourse(() => course),
  loadEditor: once(async () => importClassic(await unpackScript(assets['editor.js']))),
  handout: handoutName(course),
  singleFile: () => Promise.resolve(pristine),
  siteAddress: () => location.href.replace(/#.*/s, ''),
})

async function loadPage(): Promise<WebAssembly.Module> {
  const textContent = await unpack(assets['redstep.css']).text()
  document.head.append(Object.assign(document.createElement('style'), { textContent }))
  return unpackModule(assets['page.wasm'])
}

const element = document.getElementById('app')
if (element) void bootSite(element, host, loadPage)
