// ./dev shot: a screenshot of the last site built.
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import type { Page } from 'puppeteer-core'
import { browserNames, launchBrowser, prepare } from './browsers.ts'
import { LAST_SITE } from './paths.ts'
import { serveDirectory } from './static-server.ts'

const USAGE = `Usage: ./dev shot ADDRESS FILE [--phone] [--dark] [--language zh-CN] [--full] [--wait SELECTOR] [--script FILE]
The script's default export is called with the Puppeteer page before the picture is taken.`

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    phone: { type: 'boolean' },
    dark: { type: 'boolean' },
    language: { type: 'string' },
    full: { type: 'boolean' },
    wait: { type: 'string', default: '#app button' },
    script: { type: 'string' },
  },
})
const [address, path] = positionals
if (address === undefined || path === undefined) {
  console.error(USAGE)
  process.exit(2)
}

const server = await serveDirectory(LAST_SITE)
const browser = await launchBrowser(browserNames().includes('chromium') ? 'chromium' : 'firefox')
try {
  const page = await browser.newPage()
  page.on('console', message => console.log(`${message.type()}: ${message.text()}`))
  page.on('pageerror', error => console.error(error))
  await prepare(page, values)
  await page.goto(server.url + address, { waitUntil: 'networkidle0' })
  try {
    await page.waitForSelector(values.wait)
    if (values.script) {
      const script = (await import(resolve(values.script))) as { default: (page: Page) => Promise<void> }
      await script.default(page)
    }
  } finally {
    // A picture of what went wrong is useful too.
    await page.screenshot({ path, fullPage: values.full })
  }
} finally {
  await browser.close()
  server.close()
}
