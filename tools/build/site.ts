import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { BUILD, DIST, LAST_SITE } from '../paths.ts'
import { bundle } from './bundle.ts'
import { type Files, writeDirectory } from './files.ts'
import { lessonFiles } from './lessons.ts'
import { packedFiles } from './packed.ts'
import { layOutRelease } from './release.ts'
import { progress } from './run.ts'
import { compile, type Mode, moduleFiles, SITE_MODULES } from './wasm.ts'
import { xz } from './xz.ts'

/** Builds the site and returns its directory. A module left out of `recompile` is used as last built. */
export async function buildSite(mode: Mode, recompile = SITE_MODULES): Promise<string> {
  for (const name of SITE_MODULES) {
    if (recompile.includes(name) || !existsSync(moduleFiles(name, mode).wasm)) compile(name, mode)
  }
  progress('Bundling the site')
  const directory = join(mode === 'release' ? DIST : join(BUILD, mode), 'site')
  const hosted = await siteFiles(mode)
  const packed = await packedFiles(hosted, mode)
  writeDirectory(directory, await layOutRelease(hosted, packed, mode))
  rmSync(LAST_SITE, { force: true })
  symlinkSync(directory, LAST_SITE)
  return directory
}

async function siteFiles(mode: Mode): Promise<Files> {
  const page = moduleFiles('page', mode)
  return {
    // Having no loader to put in its place, Trunk leaves its own link behind.
    'index.html': readFileSync(join(page.directory, 'index.html'), 'utf8').replace(/ *<link data-trunk.*\n/, ''),
    'redstep.css': await bundle('web/styles/index.css', mode),
    'site.js': await bundle('web/host/site.ts', mode),
    // Many hosts send wasm uncompressed. Some refuse a type of file that they do not know, such as `.xz`.
    'page.wasm.bin': xz(page.wasm, mode),
    // A classic script, so that it also starts from a Blob in a page opened from disk.
    'worker.js': await bundle('worker/host/worker.ts', mode, { format: 'iife' }),
    'worker.wasm.bin': xz(moduleFiles('worker', mode).wasm, mode),
    'editor.js': await bundle('web/editor/index.ts', mode),
    ...lessonFiles(),
  }
}
