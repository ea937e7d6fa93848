// Starts the headless browsers that tests and screenshots use.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, launch, type Page } from 'puppeteer-core'

export type BrowserName = 'firefox' | 'chromium'
/** WebKit has a driver of its own, in `webkit/`, and runs only the main tests. */
export type AnyBrowserName = BrowserName | 'webkit'

export interface Visitor {
  /** The browser's preferred language. */
  language?: string
  phone?: boolean
  /** The system's colour scheme. Only Chromium can pretend to have another. */
  dark?: boolean
}

const PROGRAMS: Record<AnyBrowserName, string[]> = {
  firefox: ['firefox'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome'],
  webkit: ['WebKitWebDriver'],
}

function findBrowser(name: AnyBrowserName): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter)
  return PROGRAMS[name].flatMap(program => directories.map(directory => join(directory, program))).find(existsSync)
}

/** Firefox, and the others where they are installed, unless REDSTEP_BROWSER names one. */
export function allBrowserNames(): AnyBrowserName[] {
  const names = Object.keys(PROGRAMS) as AnyBrowserName[]
  const chosen = process.env.REDSTEP_BROWSER
  if (chosen && !(chosen in PROGRAMS)) throw new Error(`REDSTEP_BROWSER is '${chosen}', but must be one of: ${names.join(', ')}`)
  return names.filter(name => (chosen ? name === chosen : name === 'firefox' || findBrowser(name)))
}

/** Those that Puppeteer drives. */
export function browserNames(): BrowserName[] {
  return allBrowserNames().filter(name => name !== 'webkit')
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
