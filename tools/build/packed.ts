// The forms of the site that carry their assets inside them: the elements and the single file.
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { ROOT } from '../paths.ts'
import { bundle } from './bundle.ts'
import type { Files } from './files.ts'
import { readLessons } from './lessons.ts'
import type { Mode } from './wasm.ts'

/** `site` has the hosted site's files, from which these are made. */
export async function packedFiles(site: Files, mode: Mode): Promise<Files> {
  const base64 = (compressed: Files[string] = '') => Buffer.from(compressed).toString('base64')
  const pack = (contents: Files[string] = '') => base64(gzipSync(contents, { level: 9 }))
  const assets = {
    'page.wasm': base64(site['page.wasm.bin']),
    'worker.wasm': base64(site['worker.wasm.bin']),
    'worker.js': pack(site['worker.js']),
    'redstep.css': pack(site['redstep.css']),
  }
  const course = pack(JSON.stringify(readLessons()))
  const editor = await classicScript('web/editor/index.ts', mode)
  const loadedLater = {
    'embed-app.js': await classicScript('web/embed/app.ts', mode, { ASSETS: JSON.stringify(assets) }),
    'embed-course.js': await classicScript('web/embed/course.ts', mode, { COURSE: JSON.stringify(course) }),
    'embed-editor.js': editor,
  }
  const define = {
    RELEASE: JSON.stringify(hash('sha256', Object.values(loadedLater).join()).slice(0, 12)),
    STYLES: JSON.stringify(await bundle('web/styles/embed.css', mode)),
  }
  return {
    'embed.js': await bundle('web/embed/embed.ts', mode, { ...PLAIN_SCRIPT, define }),
    ...loadedLater,
    'frame.html': readFileSync(join(ROOT, 'web/embed/frame.html')),
    'frame.js': await bundle('web/embed/frame.ts', mode, PLAIN_SCRIPT),
    'redstep.html': singleFile(String(site['index.html']), {
      script: await bundle('web/offline/single-file.ts', mode, PLAIN_SCRIPT),
      assets: JSON.stringify({ ...assets, 'editor.js': pack(editor) }),
      course,
    }),
  }
}

// ASCII, since a plain script is read in the encoding of whatever page includes it.
// The page's glue mentions `import.meta` only for a default address, which is never used.
const PLAIN_SCRIPT = { format: 'iife', charset: 'ascii', logOverride: { 'empty-import-meta': 'silent' } } as const

/** A plain script that leaves its exports on its own element, for `importClassic`. */
async function classicScript(entry: string, mode: Mode, define: Record<string, string> = {}): Promise<string> {
  const code = await bundle(entry, mode, { ...PLAIN_SCRIPT, globalName: 'exported', define })
  return `(() => {${code};document.currentScript.exported = exported})()`
}

function singleFile(index: string, { script, assets, course }: Record<'script' | 'assets' | 'course', string>): string {
  // The browser itself then guarantees that the file makes no request.
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}' blob: 'wasm-unsafe-eval'`,
    'worker-src blob:',
    "style-src 'unsafe-inline'",
    'img-src data:',
  ].join('; ')
  const ending = [
    `<script id="assets" type="text/plain">${assets}</script>`,
    `<script id="course" type="text/plain">${course}</script>`,
    `<script type="module">${script}</script>`,
    '</body>',
  ]
  return index
    .replace(/<link rel="stylesheet".*\s*<script type="module".*/, `<meta http-equiv="Content-Security-Policy" content="${policy}">`)
    .replace('</body>', () => ending.join('\n'))
}
