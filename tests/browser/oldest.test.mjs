// The oldest supported browsers cannot be run here. esbuild compiles syntax for them; this checks what it
// cannot compile away, against MDN's tables.
import assert from 'node:assert/strict'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import tables from '@mdn/browser-compat-data' with { type: 'json' }
import ts from 'typescript'
import { OLDEST_BROWSERS } from '../../tools/oldest-browsers.ts'
import { BUILD, ROOT } from '../../tools/paths.ts'

/** Without these, the page only looks a little plainer. */
const ORNAMENTS = ['scrollbar-color', 'scrollbar-width', 'scrollbar-gutter', 'text-wrap', 'overflow-anchor', 'forced-color-adjust', 'field-sizing', 'user-select', 'text-size-adjust']

function isTooNew(feature) {
  const hasIt = ([browser, oldest]) =>
    [feature.__compat.support[browser]].flat().some(({ version_added: since, flags, prefix }) => {
      return since && !flags && !prefix && since.replace('≤', '').localeCompare(oldest, 'en', { numeric: true }) <= 0
    })
  return Boolean(feature?.__compat) && !Object.entries(OLDEST_BROWSERS).every(hasIt)
}

function tooNewInStyles(css) {
  const { properties, selectors, types, 'at-rules': atRules } = tables.css
  const names = pattern => [...css.replaceAll(/\/\*.*?\*\//gs, '').matchAll(pattern)].map(match => match.slice(1))
  const uses = [
    ...names(/[{;]\s*([a-z-]+): *([\w-]*)/g).map(([name, value]) => [name, properties[name], properties[name]?.[value]]),
    ...names(/:([a-z-]+)/g).map(([name]) => [name, selectors[name]]),
    ...names(/@([a-z-]+)/g).map(([name]) => [name, atRules[name]]),
    ...names(/[ (]([a-z-]+)\(/g).map(([name]) => [name, types[name], types.color[name]]),
  ]
  return [...new Set(uses.filter(([name, ...features]) => !ORNAMENTS.includes(name) && features.some(isTooNew)).map(([name]) => name))]
}

/** Members of the browser's own types, such as `Promise.withResolvers`. */
function tooNewInScripts(paths) {
  const program = ts.createProgram(paths, { lib: ['lib.esnext.d.ts', 'lib.dom.d.ts'], types: [], module: ts.ModuleKind.Preserve })
  const [checker, found] = [program.getTypeChecker(), new Set()]
  function visit(node) {
    for (const declaration of (ts.isIdentifier(node) && checker.getSymbolAtLocation(node)?.declarations) || []) {
      if (!program.isSourceFileDefaultLibrary(declaration.getSourceFile())) continue
      const owner = declaration.parent.name?.text.replaceAll(/^Readonly|Constructor$|Object$/g, '')
      const homes = owner ? [tables.api[owner], tables.javascript.builtins[owner]] : [tables.api, tables.javascript.builtins]
      if (homes.some(home => isTooNew(home?.[node.text]))) found.add([owner, node.text].filter(Boolean).join('.'))
    }
    ts.forEachChild(node, visit)
  }
  for (const path of paths) visit(program.getSourceFile(path))
  return [...found]
}

test('the styles use nothing that the oldest browsers lack', () => {
  assert.deepEqual(tooNewInStyles('a:open { anchor-name: --a; color: light-dark(red, blue) }'), ['anchor-name', 'open', 'light-dark'])
  assert.deepEqual(tooNewInStyles(globSync(join(ROOT, 'web/**/*.css')).map(path => readFileSync(path, 'utf8')).join('')), [])
})

test('the scripts use nothing that the oldest browsers lack', () => {
  const sample = join(BUILD, 'too-new.ts')
  writeFileSync(sample, 'Promise.try(() => 1)')
  const scripts = globSync(['web/**/*.ts', 'worker/host/*.ts'], { cwd: ROOT }).map(path => join(ROOT, path))
  assert.deepEqual(tooNewInScripts([sample, ...scripts]), ['Promise.try'])
})

test('the docs state the oldest browsers', () => {
  const { chrome, firefox, safari } = OLDEST_BROWSERS
  assert.ok(readFileSync(join(ROOT, 'docs/playground.md'), 'utf8').includes(`Chrome and Edge ${chrome}, Firefox ${firefox} and Safari ${safari}`))
})
