/** `embed.js`: defines the elements and nothing more, so that it stays small. It runs as a module or a plain script. */

import { importClassic } from '../host/classic-script.ts'
import { once } from '../host/host.ts'
import type { Embedded } from './app.ts'
import { exampleCommands } from './example-text.ts'

/** Only a stack trace names this script in both forms: `import.meta` is for modules, `currentScript` for the rest. */
const OWN_ADDRESS = /(?:https?|file):\/\/.+?(?=:\d+:\d+)/.exec(new Error().stack ?? '')?.[0] ?? location.href
const NEAR_VIEWPORT = '300px'
const MARKED_BLOCKS = 'code.language-redis, .language-redis code'

const loadApp = once(() => importClassic<typeof import('./app.ts')>(new URL('embed-app.js', OWN_ADDRESS).href))

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) void (target as RedstepElement).start()
  },
  { rootMargin: NEAR_VIEWPORT },
)

class RedstepElement extends HTMLElement {
  static observedAttributes = ['lang', 'theme', 'name', 'src', 'variant', 'group']

  readonly #root = this.attachShadow({ mode: 'open' })
  #embedded: Embedded | undefined
  /** Stands for the latest start. One that is overtaken by a removal or a restart must not mount. */
  #attempt: object | undefined

  constructor() {
    super()
    const sheet = new CSSStyleSheet()
    sheet.replaceSync(':host { display: block } :host([hidden]) { display: none } slot { white-space: pre-wrap; font-family: monospace }')
    this.#root.adoptedStyleSheets = [sheet]
    // From outside a shadow root, typing looks like a press of the documentation site's own shortcuts.
    for (const type of ['keydown', 'keypress', 'keyup']) this.#root.addEventListener(type, (event) => event.stopPropagation())
    this.#showOwnText()
  }

  connectedCallback(): void {
    if (!this.#attempt) nearby.observe(this)
  }

  disconnectedCallback(): void {
    // Moving an element removes it for an instant, which should not cost its state.
    queueMicrotask(() => this.isConnected || this.#stop())
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value || !this.#attempt) return
    if (name === 'lang' || name === 'theme') return this.#embedded?.restyle()
    this.#stop()
    nearby.observe(this)
  }

  async start(): Promise<void> {
    nearby.unobserve(this)
    const attempt = (this.#attempt = {})
    try {
      const embed = await (await loadApp()).prepare(OWN_ADDRESS)
      if (this.#attempt === attempt) this.#embedded = embed(this, this.#root, exampleCommands(this))
    } catch (error) {
      if (this.#attempt === attempt) this.#showFailure(error)
    }
  }

  #stop(): void {
    nearby.unobserve(this)
    this.#embedded?.free()
    this.#embedded = this.#attempt = undefined
    this.#showOwnText()
  }

  #showOwnText(): void {
    this.#root.replaceChildren(document.createElement('slot'))
  }

  #showFailure(error: unknown): void {
    const reason = error instanceof Error ? error.message : String(error)
    const message = Object.assign(document.createElement('p'), { role: 'alert' })
    const retry = Object.assign(document.createElement('button'), { textContent: 'Try again · 重试' })
    retry.onclick = () => void this.start()
    message.append(`Redstep could not be loaded · Redstep 加载失败 (${reason}) `, retry)
    this.#showOwnText()
    this.#root.append(message)
    this.dispatchEvent(new CustomEvent('redstep-error', { bubbles: true, composed: true, detail: { message: reason } }))
  }
}

/** Makes the code blocks that Markdown tools mark as `redis` runnable. */
function adoptMarkedBlocks(): void {
  for (const code of document.querySelectorAll(MARKED_BLOCKS)) {
    const block = code.closest('.language-redis:not(code)') ?? code.closest('pre')
    if (!block || code.closest('redstep-console')) continue
    const element = document.createElement('redstep-console')
    block.replaceWith(element)
    element.append(block)
  }
}

// A page may include the script twice.
if (!customElements.get('redstep-console')) {
  customElements.define('redstep-console', class extends RedstepElement {})
  customElements.define('redstep-lesson', class extends RedstepElement {})
  if (document.readyState === 'loading') addEventListener('DOMContentLoaded', adoptMarkedBlocks)
  else adoptMarkedBlocks()
}
