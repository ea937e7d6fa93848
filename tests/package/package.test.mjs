// Tests the npm package as its users get it: packed, then installed outside the checkout.
import assert from 'node:assert/strict'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { build, createServer } from 'vite'
import { ROOT } from '../../tools/paths.ts'
import { browserTest } from '../browser/harness.mjs'
import { installPackage, NODE_20 } from './project.mjs'

const project = mkdtempSync(join(tmpdir(), 'redstep-package-'))
after(() => rmSync(project, { recursive: true }))

cpSync(join(import.meta.dirname, 'consumer'), project, { recursive: true })
const run = await installPackage(project)

test('it brings no other package with it', () => {
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json')))
  assert.deepEqual(Object.keys(packages), ['', 'node_modules/redstep'])
})

test('its interface works in Node 20', async () => {
  assert.match(await run(NODE_20, '--version'), /^v20\./)
  await run(NODE_20, '--test-reporter=spec', 'interface.mjs')
})

test("its interface works in the toolchain's Node", () => run(process.execPath, '--test-reporter=spec', 'interface.mjs'))

test('no input wedges it', () => run(NODE_20, '--test-reporter=spec', 'stress.mjs'))

test('the examples in its README print what their comments say', async () => {
  const examples = [...readFileSync(join(project, 'node_modules/redstep/README.md'), 'utf8').matchAll(/```js\n(.*?)```/gs)]
  assert.notEqual(examples.length, 0)
  for (const [, example] of examples) {
    const expected = [...example.matchAll(/^console\.log.*\/\/ (.*\n)/gm)].map(match => match[1]).join('')
    assert.equal(await run(NODE_20, '--input-type=module', '--eval', example), expected)
  }
})

test('its declarations accept right uses and refuse wrong ones', async () => {
  writeFileSync(
    join(project, 'typed.ts'),
    `import { createEngine, ReplyError, type Reply } from 'redstep'
    const connection = (await createEngine({ seed: 1, clock: 'real', limits: { dataBytes: 1 } })).connect()
    const reply: Reply = await connection.call('SET', new Uint8Array(1), 1)
    connection.on('push', frame => frame.length).on('close', error => error instanceof ReplyError && reply)
    // @ts-expect-error
    await connection.call('SET', {})
    // @ts-expect-error
    await createEngine({ clock: 'sundial' })`,
  )
  await run(join(ROOT, 'node_modules/.bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext', '--lib', 'es2022,dom', 'typed.ts')
})

async function assertDemoRuns(page) {
  const output = await page.waitForSelector('output')
  const result = ['orders', '订单', '9007199254740993', 'ERR value is not an integer or out of range']
  assert.deepEqual(JSON.parse(await output.evaluate(element => element.textContent)), [result, result])
}

browserTest('it runs without a bundler', async ({ open, serve }) => {
  await assertDemoRuns(await open(`${(await serve(project)).url}unbundled.html`))
})

browserTest('it runs in a Vite build', async ({ open, serve }) => {
  await build({ root: project, base: './', logLevel: 'warn' })
  await assertDemoRuns(await open((await serve(join(project, 'dist'), { base: '/app/' })).url))
})

browserTest("it runs under Vite's development server", async ({ open, t }) => {
  const vite = await createServer({ root: project, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } })
  t.after(() => vite.close())
  await vite.listen()
  await assertDemoRuns(await open(vite.resolvedUrls.local[0]))
})
