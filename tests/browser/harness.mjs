// Runs a test in each browser, against the last site built.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { allBrowserNames, browserNames, launchBrowser, prepare } from '../../tools/browsers.ts'
import { BUILD, LAST_SITE } from '../../tools/paths.ts'
import { serveDirectory } from '../../tools/static-server.ts'
import { launchWebKit } from '../../tools/webkit/page.ts'

const CLOSING_MS = 20_000

const launched = new Map()
after(() => Promise.allSettled([...launched.values()].map(async browser => (await browser).close())))

function sharedBrowser(name) {
  if (!launched.has(name)) launched.set(name, name === 'webkit' ? launchWebKit() : launchBrowser(name))
  return launched.get(name)
}

/**
 * `body` gets storage of its own, and:
 * - `open(address, visitor)`: a new tab at a URL or an address of the site, such as '#/sandbox'
 * - `newPage(visitor)`: a blank tab
 * - `site`: the site's server, which is under a sub-path
 * - `serve(directory, options)`: another server, on another origin
 * - `errors`: uncaught errors of its pages; any left at the end fail the test
 * - `browser`, the name, and `t`, the test's context
 */
export function browserTest(name, body, browsers = browserNames()) {
  for (const browser of browsers) {
    test(`${name} (${browser})`, { timeout: 300_000 }, t =>
      attempt(body, browser, t).catch(async failure => {
        // On a busy machine WebKit's test browser now and then dies outside any page, which says nothing of ours.
        if (!(await hasCrashed(browser))) throw failure
        t.diagnostic('the browser itself crashed, so the test runs once more in a new one')
        await (await launched.get(browser)).close()
        launched.delete(browser)
        await attempt(body, browser, t)
      }),
    )
  }
}

async function attempt(body, browser, t) {
  assert.ok(existsSync(LAST_SITE), 'there is no site yet: run ./dev site or ./dev build')
  const context = await (await sharedBrowser(browser)).createBrowserContext()
  // Chromium never finishes closing a context that has a page still loading. It then goes with the browser.
  // A hook that failed would also leave the servers open, and so the whole run waiting.
  const close = () => context.close().catch(error => t.diagnostic(`not closed: ${error.message}`))
  t.after(() => Promise.race([close(), setTimeout(CLOSING_MS, undefined, { ref: false })]))
  const errors = []

  async function serve(directory, options) {
    const server = await serveDirectory(directory, options)
    t.after(server.close)
    return server
  }
  async function newPage(visitor = {}) {
    const page = await context.newPage()
    page.on('pageerror', error => errors.push(error.message))
    if (browser !== 'webkit') await prepare(page, visitor)
    return page
  }
  async function open(address = '', visitor = {}) {
    const page = await newPage(visitor)
    await page.goto(new URL(address, site.url).href)
    return page
  }

  const site = await serve(LAST_SITE, { base: '/course/' })
  try {
    await body({ open, newPage, site, serve, errors, browser, t })
    assert.deepEqual(errors, [], 'a page had uncaught errors')
  } catch (failure) {
    for (const error of errors) t.diagnostic(`page error: ${error}`)
    if (!(await hasCrashed(browser))) await photograph(t, context).catch(error => t.diagnostic(`no screenshot: ${error.message}`))
    throw failure
  }
}

async function hasCrashed(name) {
  return name === 'webkit' && (await launched.get(name))?.hasCrashed()
}

/** A test that runs in WebKit too. It takes no visitor, and keeps to what `tools/webkit/page.ts` offers. */
export function mainTest(name, body) {
  browserTest(name, body, allBrowserNames())
}

async function photograph(t, context) {
  const directory = join(BUILD, 'failures')
  mkdirSync(directory, { recursive: true })
  for (const [index, page] of (await context.pages()).entries()) {
    const path = join(directory, `${t.name.replaceAll(/\W+/g, '-')}${index}.png`)
    await page.bringToFront()
    await page.screenshot({ path })
    t.diagnostic(`screenshot: ${path}`)
  }
}
