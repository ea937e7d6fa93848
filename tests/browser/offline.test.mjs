import assert from 'node:assert/strict'
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LAST_SITE } from '../../tools/paths.ts'
import { browserTest } from './harness.mjs'

function copyOf(t, path) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-offline-'))
  t.after(() => rmSync(directory, { recursive: true }))
  cpSync(realpathSync(join(LAST_SITE, path)), join(directory, path), { recursive: true })
  return join(directory, path)
}

const shows = (page, text) => page.waitForFunction(text => document.querySelector('#app').textContent.includes(text), {}, text)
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
  await page.locator('.client ::-p-text(Edit)').click()
  await page.waitForSelector('.cm-content')
  assert.deepEqual(requests.filter(address => address !== file), [])
  assert.deepEqual(await page.evaluate(() => window.violations), [])
})

browserTest('the hosted site takes up a new release with work intact, and then runs offline', async ({ newPage, serve, t }) => {
  const directory = copyOf(t, '.')
  const server = await serve(directory, { base: '/course/' })
  const page = await newPage()
  const isKept = release => page.waitForFunction(async release => {
    const names = await caches.keys()
    return navigator.serviceWorker.controller && names.length === 1 && names[0].includes(release)
  }, { polling: 200 }, release)
  await page.goto(`${server.url}#/sandbox`)
  await page.locator('::-p-aria(Command)').click()
  await page.keyboard.type('INCRBY mine 4242\n')
  await shows(page, '(integer) 4242')
  await isKept('')

  const rewrite = (name, from, to) => writeFileSync(join(directory, name), readFileSync(join(directory, name), 'utf8').replace(from, to))
  rewrite('lessons/lock.toml', 'A lock that expires', 'A newer lesson')
  rewrite('service-worker.js', /[0-9a-f]{64}/, 'second-release')
  await page.reload()
  await isKept('second-release')

  server.close()
  await page.reload()
  await shows(page, '(integer) 4242')
  await page.evaluate(() => (location.hash = '#/lesson/lock'))
  await shows(page, 'A newer lesson')
})
