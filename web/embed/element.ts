/** What all the elements share: their life cycle, their looks, and their events. */

import type { Mounted, Options, Progress } from 'wasm:page'
import { appearanceOf } from './appearance.ts'
import { make } from './dom.ts'
import { textInside } from './example-text.ts'
import { Group, type Member, type Running } from './group.ts'

/** The build fills this in. */
declare const STYLES: string

const styles = new CSSStyleSheet()
styles.replaceSync(STYLES)

/** Before this, an element may lack its text, and the page's own scripts may not be listening yet. */
export const pageLoaded = new Promise<unknown>((resolve) => {
  if (document.readyState === 'complete') resolve(undefined)
  for (const type of ['DOMContentLoaded', 'load']) addEventListener(type, resolve, { once: true })
})

export const liveElements = new Set<RedstepElement>()

export abstract class RedstepElement extends HTMLElement implements Member {
  protected readonly root = this.attachShadow({ mode: 'open' })
  /** Set while the element is in a page. Each new start gives it a new object. */
  protected life: { group: Group; text: string } | undefined
  protected mounted: Mounted | undefined
  readonly #failure = make('p', { className: 'failure', role: 'alert' })
  readonly #textObserver = new MutationObserver(() => textInside(this) === this.life?.text || this.#restart())
  #lastProgress: Progress | undefined

  constructor() {
    super()
    this.root.adoptedStyleSheets = [styles]
    // From outside a shadow root, typing looks like a press of the documentation site's own shortcuts.
    for (const type of ['keydown', 'keypress', 'keyup']) this.root.addEventListener(type, (event) => event.stopPropagation())
    this.root.append(make('slot'))
  }

  /** The group whose engine it shares. */
  protected abstract groupName(text: string): string | undefined
  /** Fills the shadow root with what needs no engine. */
  protected abstract draw(text: string): void

  connectedCallback(): void {
    void pageLoaded.then(() => (this.life ? this.restyle() : this.#start()))
  }

  disconnectedCallback(): void {
    // Moving an element removes it for an instant, which should not cost its state.
    queueMicrotask(() => this.isConnected || this.#stop())
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value || !this.life) return
    if (name === 'lang' || name === 'theme') this.restyle()
    else this.#restart()
  }

  /** Takes up the language and the theme again. */
  restyle(): void {
    const { language, theme } = appearanceOf(this)
    this.mounted?.setLanguage(language)
    this.mounted?.setTheme(theme)
  }

  reportProgress(progress: Progress): void {
    const last = this.#lastProgress
    if (JSON.stringify(progress) === JSON.stringify(last)) return
    this.#lastProgress = progress
    this.#announce(last ? 'redstep-progress' : 'redstep-ready', progress)
    if (progress.solved && !last?.solved) this.#announce('redstep-solved', progress)
  }

  reportError(message: string): void {
    this.#announce('redstep-error', { message })
  }

  showError(message: string, retry?: () => void): void {
    this.#failure.replaceChildren(message, ' ', ...(retry ? [make('button', { textContent: 'Try again · 重试', onclick: retry })] : []))
    this.root.append(this.#failure)
    this.reportError(message)
  }

  protected attribute(name: string): string | undefined {
    return this.getAttribute(name)?.trim() || undefined
  }

  /** Loads the engine if need be. `use` is not called if that fails, or if the element ends or restarts first. */
  protected async withEngine(use: (running: Running, group: Group) => void): Promise<void> {
    const { life } = this
    this.#failure.remove()
    try {
      const running = await life?.group.start(this)
      if (running && life && life === this.life) use(running, life.group)
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error)
      if (life === this.life) this.showError(`Redstep could not be loaded · Redstep 加载失败 (${reason})`, () => void this.withEngine(use))
    }
  }

  protected mount({ app, engine }: Running, container: HTMLElement, options: Options): void {
    this.root.adoptedStyleSheets = [app.styles, styles]
    this.mounted ??= engine.mount(container, { ...options, ...appearanceOf(this) })
  }

  protected unmount(): void {
    this.mounted?.free()
    this.mounted = undefined
  }

  #start(): void {
    if (!this.isConnected) return
    const text = textInside(this)
    this.life = { group: Group.join(this, this.groupName(text)), text }
    liveElements.add(this)
    this.#textObserver.observe(this, { childList: true, characterData: true, subtree: true })
    this.draw(text)
    this.restyle()
  }

  #stop(): void {
    this.#textObserver.disconnect()
    liveElements.delete(this)
    this.unmount()
    this.life?.group.leave(this)
    this.life = this.#lastProgress = undefined
    this.root.replaceChildren(make('slot'))
  }

  #restart(): void {
    this.#stop()
    this.#start()
  }

  #announce(type: string, detail: object): void {
    // A listener may remove the element, which must not happen in the middle of its own drawing.
    queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { bubbles: true, composed: true, detail })))
  }
}
