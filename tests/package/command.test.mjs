// The package's `redstep` command and site, as its users get them: packed, then installed outside the checkout.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { DIST, ROOT } from '../../tools/paths.ts'
import { press, shows } from '../browser/embedded.mjs'
import { browserTest } from '../browser/harness.mjs'
import { PROGRAM, run } from '../cli/harness.mjs'

const NODE_20 = process.env.REDSTEP_NODE_20 ?? join(process.env.CONDA_PREFIX, '../node20/bin/node')

const cwd = mkdtempSync(join(tmpdir(), 'redstep-command-'))
after(() => rmSync(cwd, { recursive: true }))
const inProject = (program, ...args) => run(program, args, '', { cwd, encoding: 'utf8' })

writeFileSync(join(cwd, 'package.json'), '{}')
const archive = inProject('npm', 'pack', '--silent', join(DIST, 'package')).stdout.trim()
assert.equal(inProject('npm', 'install', '--offline', '--no-audit', `./${archive}`).status, 0)
const COMMAND = join(cwd, 'node_modules/.bin/redstep')
const redstep = (...args) => inProject(NODE_20, COMMAND, ...args)

cpSync(join(ROOT, 'tests/browser/fixtures/shop.toml'), join(cwd, 'shop.toml'))
cpSync(join(ROOT, 'lessons/oversell.toml'), join(cwd, 'oversell.toml'))
const STALE = '\uFEFF```redis\r\n> EVAL "return {pcall(error, \'x\')}" 0\r\n"旧"\r\n```\r\n'
writeFileSync(join(cwd, '文档.md'), STALE)
writeFileSync(join(cwd, 'junk.txt'), 'no work')

test('it prints and exits as the native program does', () => {
  const withoutTimes = ({ stdout, ...rest }) => ({ ...rest, stdout: stdout.replaceAll(/ in [\d.]+s\.$/gm, '') })
  for (const [status, ...args] of [
    [0, '--version'],
    [0, 'run', 'shop.toml'],
    [1, 'check', 'shop.toml', '--seconds', '600'],
    [2, 'check', 'junk.txt'],
    [0, 'grade', 'oversell.toml', 'junk.txt', '--bom'],
    [1, 'test', '文档.md'],
    [2, 'test', '--nonsense'],
  ]) {
    const result = redstep(...args)
    assert.equal(result.status, status, args.join(' '))
    assert.deepEqual(withoutTimes(result), withoutTimes(inProject(PROGRAM, ...args)))
  }
})

test('npx updates a file, and names one that is missing', () => {
  writeFileSync(join(cwd, 'stale.md'), STALE)
  assert.equal(inProject('npx', '--offline', 'redstep', 'test', '--update', 'stale.md').status, 0)
  assert.equal(readFileSync(join(cwd, 'stale.md'), 'utf8'), STALE.replace('"旧"', '1) (nil)\r\n2) "x"'))
  const { status, stderr } = redstep('test', 'none.md')
  assert.deepEqual([status, /^none\.md: .*no such file/.test(stderr)], [2, true])
})

test("a copy of the site never replaces the user's own files", () => {
  mkdirSync(join(cwd, 'own'))
  writeFileSync(join(cwd, 'own/index.html'), 'mine')
  const { status, stderr } = redstep('site', 'copy', 'own')
  assert.deepEqual([status, readdirSync(join(cwd, 'own'))], [2, ['index.html']])
  assert.match(stderr, /holds other files/)
})

browserTest('a copy of the site runs examples', async ({ open }) => {
  for (const time of ['first', 'again']) assert.equal(redstep('site', 'copy', 'public/redstep').status, 0, time)
  writeFileSync(join(cwd, 'public/a.html'), '<script defer src="redstep/embed.js"></script><redstep-console>INCRBY n 42</redstep-console>')
  const page = await open(pathToFileURL(join(cwd, 'public/a.html')).href)
  await press(page, 'redstep-console', 'Run')
  await shows(page, 'redstep-console', '(integer) 42')
})

browserTest('it serves the site', async ({ open, t }) => {
  const server = spawn(NODE_20, [COMMAND, 'site', 'serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] })
  t.after(() => server.kill())
  const [address, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(String(await once(server.stdout, 'data')))
  await (await open(`${address}#/sandbox`)).waitForSelector('.workspace')
  const second = redstep('site', 'serve', '--port', port)
  assert.deepEqual([second.status, /Cannot use port/.test(second.stderr)], [1, true])
})
