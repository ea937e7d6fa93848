import assert from 'node:assert/strict'
import { cpSync, globSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LAST_SITE } from '../../tools/paths.ts'
import { download } from './files.mjs'
import { browserTest } from './harness.mjs'

function copyOf(t, path) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-offline-'))
  t.after(() => rmSync(directory, { recursive: true }))
  cpSync(realpathSync(join(LAST_SITE, path)), join(directory, path), { recursive: true })
  return join(directory, path)
}

const shows = (page, text) => page.waitForFunction(text => document.querySelector('#app')?.textContent.includes(text), {}, text)
const press = (page, name) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click()

browserTest('the single file runs from disk, editor and race finder included, and makes no request', async ({ newPage, t }) => {
  const file = pathToFileURL(copyOf(t, 'redstep.html')).href
  const page = await newPage()
  const requests = []
  page.on('request', request => /^(blob|data):/.test(request.url()) || requests.push(request.url().replace(/#.*/, '')))
  await page.evaluateOnNewDocument(() => {
    window.violations = []
    addEventListener('securitypolicyviolation', event => window.violations.push(event.blockedURI))
  })
  await page.goto(file)
  await page.locator('.course-card[href$="/oversell"]').click()
  await press(page, 'Find a race')
  await page.waitForSelector('.race.bad, .race .bad')
  await press(page, 'Edit code')
  await page.waitForSelector('.cm-content')
  assert.deepEqual(requests.filter(address => address !== file), [])
  assert.deepEqual(await page.evaluate(() => window.violations), [])
})

/** Replaces the site in `directory` by a release that has another title for the lesson `lock`. */
function publishRelease(directory) {
  const [old, next] = [globSync('release-*', { cwd: directory })[0], 'release-000000000002']
  const rewrite = (name, from, to) => writeFileSync(join(directory, name), readFileSync(join(directory, name), 'utf8').replaceAll(from, to))
  renameSync(join(directory, old), join(directory, next))
  for (const name of ['index.html', 'service-worker.js', 'lessons/index.json']) rewrite(name, old, next)
  writeFileSync(join(directory, next, 'lessons/lock.txt'), 'format = 1\ntitle = "A newer lesson"')
  return next
}

async function startWork(page, server) {
  await page.goto(`${server.url}#/sandbox`)
  await page.locator('::-p-aria(Command)').click()
  await page.keyboard.type('INCRBY mine 4242\n')
  await shows(page, '(integer) 4242')
}

const isKept = (page, release) =>
  page.waitForFunction(async release => {
    const names = await caches.keys()
    return navigator.serviceWorker.controller && names.length === 1 && names[0].includes(release)
  }, { polling: 200 }, release)

browserTest('the hosted site takes up a new release, and then works on a network that hangs or is gone', async ({ newPage, serve, t }) => {
  const directory = copyOf(t, '.')
  let hangs = false
  const server = await serve(directory, { base: '/course/', intercept: () => hangs })
  const page = await newPage()
  await startWork(page, server)
  await isKept(page, '')

  const release = publishRelease(directory)
  await page.reload()
  await isKept(page, release)

  hangs = true
  await page.reload()
  await shows(page, '(integer) 4242')
  server.close()
  await page.reload()
  await shows(page, '(integer) 4242')
  await page.evaluate(() => (location.hash = '#/lesson/lock'))
  await shows(page, 'A newer lesson')
  await page.evaluate(() => (location.hash = '#/teacher'))
  const [, course] = await download(page, 'Save as one HTML file')
  assert.match(course, /<script id="course"/)
})

browserTest('a host that caches for a day and refuses .toml never mixes two releases', async ({ newPage, serve, t }) => {
  const directory = copyOf(t, '.')
  // Without a service worker, as on plain http.
  const intercept = (path, response) => /\.toml|service-worker/.test(path) && Boolean(response.writeHead(404).end())
  const server = await serve(directory, { headers: { 'Cache-Control': 'max-age=86400' }, intercept })
  const page = await newPage()
  await startWork(page, server)
  assert.deepEqual(server.requests.filter(path => !/release-[0-9a-f]{12}|service-worker/.test(path)), ['/'])

  const release = publishRelease(directory)
  await page.evaluate(() => (location.hash = '#/lesson/lock'))
  await shows(page, 'A newer lesson')
  assert.ok(server.requests.includes(`/${release}/worker.wasm.bin`))
  await page.evaluate(() => (location.hash = '#/sandbox'))
  await shows(page, '(integer) 4242')
})
