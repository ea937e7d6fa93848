// As much of Puppeteer's interface as the main tests use, on WebKit.
import { writeFileSync } from 'node:fs'
import { type Driver, startDriver, until } from './driver.ts'
import { find } from './find.ts'

/** A function to run in the page, or an expression. */
type Code = string | ((...args: never[]) => unknown)

const KEYS: Record<string, string> = {
  ...{ Tab: '\uE004', Enter: '\uE007', '\n': '\uE007', Shift: '\uE008', Control: '\uE009', Escape: '\uE00C', End: '\uE010', Home: '\uE011' },
  ...{ ArrowLeft: '\uE012', ArrowUp: '\uE013', ArrowRight: '\uE014', ArrowDown: '\uE015' },
}
const WATCH_FOR_ERRORS = "window.uncaught ??= (addEventListener('error', event => uncaught.push(event.message)), [])"

/** One browser for all tests. Each has an origin of its own, and so storage of its own. */
export async function launchWebKit() {
  const driver = await startDriver()
  const first = await driver.send<string>('window')
  return {
    createBrowserContext() {
      const pages: WebKitPage[] = []
      return {
        async newPage() {
          // A tab in the background would take no input.
          const { handle } = await driver.send<{ handle: string }>('window/new', { type: 'window' })
          const page = new WebKitPage(driver, handle, first)
          pages.push(page)
          await page.bringToFront()
          await driver.send('window/rect', { x: 0, y: 0, width: 1440, height: 1000 })
          return page
        },
        pages: () => pages.filter(page => page.isOpen),
        async close() {
          if (!driver.hasCrashed()) for (const page of this.pages()) await page.close()
        },
      }
    },
    hasCrashed: () => driver.hasCrashed(),
    close: () => driver.close(),
  }
}

let frontWindow = ''

class WebKitPage {
  isOpen = true
  readonly #driver: Driver
  readonly #handle: string
  readonly #fallback: string
  readonly #onEachDocument = [WATCH_FOR_ERRORS]
  #onError = (error: Error): void => console.error(error)

  /** `fallback` is a window that stays open. */
  constructor(driver: Driver, handle: string, fallback: string) {
    ;[this.#driver, this.#handle, this.#fallback] = [driver, handle, fallback]
  }

  readonly keyboard = {
    type: (text: string) => this.#keys([...text].flatMap(key => [['keyDown', key], ['keyUp', key]])),
    press: (key: string) => this.#keys([['keyDown', key], ['keyUp', key]]),
    down: (key: string) => this.#keys([['keyDown', key]]),
    up: (key: string) => this.#keys([['keyUp', key]]),
  }

  /** Errors are reported by the next call that runs code in the page. */
  on(_event: 'pageerror', listener: (error: Error) => void): void {
    this.#onError = listener
  }

  /** WebDriver has no way in before a document's own scripts, so `code` runs once it has loaded. */
  evaluateOnNewDocument(code: Code, argument?: unknown): void {
    this.#onEachDocument.push(`(${String(code)})(${JSON.stringify(argument)})`)
  }

  goto = (url: string) => this.#navigate('url', { url })
  reload = () => this.#navigate('refresh', {})
  goBack = () => this.#navigate('back', {})
  title = () => this.#send<string>('title')
  $$eval = (selector: string, code: Code, ...args: unknown[]) => this.evaluate(`(${String(code)})(${matches(selector)}, ...${JSON.stringify(args)})`)
  $eval = (selector: string, code: Code, ...args: unknown[]) => this.evaluate(`(${String(code)})(${matches(selector)}[0], ...${JSON.stringify(args)})`)
  $ = (selector: string) => this.evaluate(`${matches(selector)}[0] ?? null`)
  focus = (selector: string) => this.evaluate(`${matches(selector)}[0].focus()`)
  waitForSelector = (selector: string) => until(() => this.$(selector), selector)
  waitForFunction = (code: Code, _options?: object, ...args: unknown[]) => until(() => this.evaluate(code, ...args), String(code))

  async evaluate(code: Code, ...args: unknown[]): Promise<unknown> {
    const expression = typeof code === 'string' ? code : `(${String(code)})(...${JSON.stringify(args)})`
    const script = `return (async () => [await (${expression}), window.uncaught?.splice(0) ?? []])()`
    const [result, errors] = await this.#send<[unknown, string[]]>('execute/sync', { script, args: [] })
    for (const message of errors) this.#onError(new Error(message))
    return result
  }

  async select(selector: string, value: string): Promise<void> {
    const choose = `Object.assign(${matches(selector)}[0], { value: ${JSON.stringify(value)} })`
    await this.evaluate(`${choose}.dispatchEvent(new Event('change', { bubbles: true }))`)
  }

  locator(selector: string) {
    return this.#locator(selector, `${matches(selector)}.slice(0, 1)`)
  }

  async bringToFront(): Promise<void> {
    if (frontWindow !== this.#handle) await this.#driver.send('window', { handle: (frontWindow = this.#handle) })
  }

  async screenshot({ path }: { path: string }): Promise<void> {
    writeFileSync(path, await this.#send<string>('screenshot'), 'base64')
  }

  async close(): Promise<void> {
    this.isOpen = false
    await this.#send('window', undefined, 'DELETE')
    await this.#driver.send('window', { handle: (frontWindow = this.#fallback) })
  }

  /** `found` is an expression for a list of at most one thing. */
  #locator(selector: string, found: string) {
    const wait = async (): Promise<unknown> => ((await until(() => this.evaluate(`(found => found.length && found)(${found})`), selector)) as unknown[])[0]
    const click = async ({ count = 1 } = {}): Promise<void> => {
      const [x, y] = (await until(() => this.evaluate(`(${String(pointToClick)})(${found}[0])`), `${selector} to take a click`)) as number[]
      const presses = Array.from({ length: count }, () => ['pointerDown', 'pointerUp'].map(type => ({ type, button: 0 })))
      await this.#send('actions', { actions: [{ type: 'pointer', id: 'mouse', actions: [{ type: 'pointerMove', x, y }, ...presses.flat()] }] })
      // WebDriver's clicks never add up to the triple one that selects a field's text.
      if (count === 3) await this.evaluate('document.activeElement.select?.()')
    }
    return {
      wait,
      click,
      fill: async (text: string) => {
        await click({ count: 3 })
        await this.evaluate(`document.execCommand('insertText', false, ${JSON.stringify(text)})`)
      },
      map: (code: Code): unknown => this.#locator(selector, `${found}.map(${String(code)})`),
      filter: (code: Code): unknown => this.#locator(selector, `${found}.filter(${String(code)})`),
    }
  }

  async #navigate(command: string, body: object): Promise<void> {
    await this.#send(command, body)
    for (const code of this.#onEachDocument) await this.evaluate(code)
  }

  async #keys(strokes: string[][]): Promise<void> {
    const actions = strokes.map(([type, key = '']) => ({ type, value: KEYS[key] ?? key }))
    await this.#send('actions', { actions: [{ type: 'key', id: 'keyboard', actions }] })
  }

  async #send<Result>(path: string, body?: object, method?: string): Promise<Result> {
    await this.bringToFront()
    return this.#driver.send(path, body, method)
  }
}

function matches(selector: string): string {
  return `(${String(find)})(${JSON.stringify(selector)})`
}

/** Runs in the page: the middle of the element, once it stands still with nothing over it. */
async function pointToClick(element: Element | undefined): Promise<number[] | false> {
  if (!element) return false
  const middle = (): [number, number] => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return [Math.round(x + width / 2), Math.round(y + height / 2)]
  }
  const isUnderPointer = (): boolean => element.contains(document.elementFromPoint(...middle()))
  if (!isUnderPointer()) element.scrollIntoView({ block: 'center', behavior: 'instant' })
  const before = middle()
  await new Promise(resolve => setTimeout(resolve, 30))
  return String(middle()) === String(before) && isUnderPointer() && before
}
