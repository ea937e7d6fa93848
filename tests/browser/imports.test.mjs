// The compiler lets the modules of one crate import each other in a ring, so this forbids it for the page's.
import assert from 'node:assert/strict'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../../tools/paths.ts'

const SOURCE = join(ROOT, 'web/src')

/** For each top-level module, the others that it names. */
function readImports() {
  const imports = new Map()
  for (const path of globSync('**/*.rs', { cwd: SOURCE })) {
    const module = path.split(/[/.]/)[0]
    const named = [...readFileSync(join(SOURCE, path), 'utf8').matchAll(/\bcrate::(\w+)/g)].map(match => match[1])
    imports.set(module, new Set([...(imports.get(module) ?? []), ...named.filter(name => name !== module)]))
  }
  return imports
}

test("the page's modules import each other in one direction only", () => {
  const imports = readImports()
  assert.ok(imports.get('workspace').has('app'))
  const follow = trail => {
    for (const next of imports.get(trail.at(-1)) ?? []) {
      assert.ok(!trail.includes(next), `a ring of imports: ${[...trail, next].join(' → ')}`)
      follow([...trail, next])
    }
  }
  for (const module of imports.keys()) follow([module])
})
