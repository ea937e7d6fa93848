// Starts the headless browsers that tests and screenshots use.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, launch, type Page } from 'puppeteer-core'

export type BrowserName = 'firefox' | 'chromium'

export interface Visitor {
  /** The browser's preferred language. */
  language?: string
  phone?: boolean
  /** The system's colour scheme. Only Chromium can pretend to have another. */
  dark?: boolean
}

const PROGRAMS: Record<BrowserName, string[]> = {
  firefox: ['firefox'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome'],
}

function findBrowser(name: BrowserName): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter)
  return PROGRAMS[name].flatMap(program => directories.map(directory => join(directory, program))).find(existsSync)
}

/** Firefox, and Chromium where it is installed, unless REDSTEP_BROWSER names one. */
export function browserNames(): BrowserName[] {
  const chosen = process.env.REDSTEP_BROWSER
  if (chosen === 'firefox' || chosen === 'chromium') return [chosen]
  if (chosen) throw new Error(`REDSTEP_BROWSER is '${chosen}', but must be firefox or chromium`)
  return findBrowser('chromium') ? ['firefox', 'chromium'] : ['firefox']
}

export async function launchBrowser(name: BrowserName): Promise<Browser> {
  const executablePath = findBrowser(name)
  if (!executablePath) throw new Error(`${name} is not on PATH`)
  const common = { executablePath, timeout: 120_000 }
  if (name === 'firefox') return launch({ ...common, browser: 'firefox' })
  // Chromium refuses to start its sandbox as root.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  return launch({ ...common, args: ['--disable-gpu', '--disable-quic', '--disable-component-update', ...sandbox] })
}

/** Makes a page that has not yet loaded anything look like this visitor's. */
export async function prepare(page: Page, { language = 'en-US', phone, dark }: Visitor): Promise<void> {
  page.setDefaultTimeout(60_000)
  await page.setViewport(phone ? { width: 380, height: 800 } : { width: 1440, height: 900 })
  if (dark) await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }])
  await page.evaluateOnNewDocument((preferred: string) => {
    Object.defineProperties(navigator, { language: { value: preferred }, languages: { value: [preferred] } })
  }, language)
}
