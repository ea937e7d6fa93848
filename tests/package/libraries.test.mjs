// The package under real libraries, test runners and frameworks. They are too heavy for the checkout's
// own node_modules, so they are installed in the cache, and each project is a folder beside them.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { hash } from 'node:crypto'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { DIST, ROOT } from '../../tools/paths.ts'
import { browserNames } from '../../tools/browsers.ts'
import { browserTest } from '../browser/harness.mjs'
import { see } from '../browser/playground.mjs'
import { installPackage, NODE_20 } from './project.mjs'

const SOURCE = join(import.meta.dirname, 'libraries')
const LIBRARIES = join(process.env.REDSTEP_CACHE, `libraries-${hash('sha1', readFileSync(join(SOURCE, 'package-lock.json'))).slice(0, 10)}`)
const bin = name => join(LIBRARIES, 'node_modules/.bin', name)

if (!existsSync(join(LIBRARIES, 'installed'))) {
  cpSync(SOURCE, LIBRARIES, { recursive: true })
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: LIBRARIES })
  writeFileSync(join(LIBRARIES, 'installed'), '')
}
process.env.REDSTEP_PROGRAM ??= join(DIST, 'bin/redstep')

async function createProject() {
  const directory = mkdtempSync(join(LIBRARIES, 'project-'))
  after(() => rmSync(directory, { recursive: true }))
  for (const name of ['mock', 'race']) cpSync(join(import.meta.dirname, name), join(directory, name), { recursive: true })
  return { directory, run: await installPackage(directory) }
}

const { directory: project, run } = await createProject()
const older = await createProject()
cpSync(join(LIBRARIES, 'node_modules/ioredis-5'), join(older.directory, 'node_modules/ioredis'), { recursive: true })

const nodeTest = (file, ...options) => ['--test-reporter=spec', ...options, file]

test('under node:test, with ioredis 6', () => run(process.execPath, ...nodeTest('mock/node-test.mjs')))
test('under node:test in Node 20, with ioredis 5', () => older.run(NODE_20, ...nodeTest('mock/node-test.mjs')))
test('under Jest, in Node and jsdom', () => run(bin('jest'), '--runInBand', '--testMatch', '**/mock/*.jest.cjs'))

test('under Vitest', async () => {
  writeFileSync(join(project, 'vitest.config.js'), "export default { test: { include: ['mock/*.vitest.mjs'] } }")
  await run(bin('vitest'), 'run')
})

test('in a Next.js server route', { timeout: 300_000 }, async t => {
  cpSync(join(project, 'mock/next'), project, { recursive: true })
  writeFileSync(join(project, 'next.config.js'), `export default { turbopack: { root: ${JSON.stringify(LIBRARIES)} } }`)
  await run(bin('next'), 'build')
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' }
  const server = spawn(bin('next'), ['start', '--hostname', '127.0.0.1', '--port', '0'], { cwd: project, env, stdio: ['ignore', 'pipe', 'inherit'] })
  // Asked politely, it would wait for a request that is never answered.
  t.after(() => server.kill('SIGKILL'))
  const url = await new Promise((resolve, reject) => {
    let log = ''
    server.on('exit', () => reject(new Error(log)))
    server.stdout.on('data', text => /Ready/.test((log += text)) && resolve(/http:\/\/127\.0\.0\.1:\d+/.exec(log)[0]))
  })
  for (const visits of [1, 2]) {
    const response = await fetch(`${url}/count`, { signal: AbortSignal.timeout(60_000) })
    assert.equal(response.status, 200)
    assert.deepEqual(await response.json(), [visits, 'PONG'])
  }
})

test('findRace gives the right verdicts', () => run(process.execPath, ...nodeTest('race/verdicts.mjs')))
test('findRace agrees with plain enumeration and with the Lua finder', () => run(process.execPath, ...nodeTest('race/oracle.mjs')))
test('findRace survives misuse', () => run(process.execPath, ...nodeTest('race/misuse.mjs')))

async function openLinks({ open }) {
  for (const link of Object.values(JSON.parse(await run(process.execPath, 'race/links.mjs')))) {
    const page = await open(link)
    await see(page, '.workspace', 'Broken: Nothing goes wrong')
    await page.close()
  }
}
browserTest("findRace's links open at the finding, in the package's own page", openLinks, browserNames().slice(-1))

test('findRace works in Node 20, with ioredis 5', async () => {
  await older.run(NODE_20, ...nodeTest('race/verdicts.mjs', '--test-name-pattern=overselling|clock of the engine|drop|database'))
  await older.run(NODE_20, ...nodeTest('race/misuse.mjs', '--test-name-pattern=throws|exits'))
})

test('the declarations of redstep/ioredis and redstep/race suit import and require', async () => {
  const source = `import Redis, { getEngine } from 'redstep/ioredis'
    import { createEngine, type Engine } from 'redstep'
    import { findRace } from 'redstep/race'
    import { createClient } from 'redis'
    const engines: (Engine | Promise<Engine>)[] = [getEngine(6379), createEngine({ startTime: new Date() })]
    findRace({ connect: url => new Redis(url), clients: [redis => redis.incr('n')], finally: (_, results) => results[0]?.toFixed() })
    findRace({ connect: url => createClient({ url }).connect(), clients: [(redis, { step }) => step('a', () => redis.hGetAll('h'))] })
    // @ts-expect-error
    findRace({ connect: url => new Redis(url), clients: [redis => redis.hGetAll('h')] })`
  for (const name of ['typed.mts', 'typed.cts']) writeFileSync(join(project, name), source)
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'node16', '--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node']
  await run(join(ROOT, 'node_modules/.bin/tsc'), ...options, 'typed.mts', 'typed.cts')
})

test('the examples in the documentation print what their comments say', async () => {
  for (const name of ['README.md', 'README.zh-CN.md', 'docs/ioredis.md', 'docs/find-race.md']) {
    const [, example] = /```js\n(import .*?)```/s.exec(readFileSync(join(ROOT, name), 'utf8'))
    const expected = [...example.matchAll(/^console\.log.*\/\/ (.*\n)/gm)].map(match => match[1]).join('')
    assert.equal(await run(process.execPath, '--input-type=module', '--eval', example), expected)
  }
})
