/**
 * The frame of a runnable example: its text, then Run and Reset, then the place for its console. It is plain
 * DOM, since a reader who runs nothing must not have to download the page's WebAssembly.
 */

import { appearanceOf } from './appearance.ts'
import { make } from './dom.ts'
import { RedstepElement } from './element.ts'
import type { Group, Running } from './group.ts'

/** What an engine with nothing in it reports. */
const NOTHING_RUN = { step: 0, page: 0, pages: 0, broken: [], finished: true, solved: false }

type Label = [node: HTMLElement, property: 'textContent' | 'ariaLabel', en: string, zh: string]

export abstract class ExampleElement extends RedstepElement {
  #frame = make('div')
  #output = make('div')
  #labels: Label[] = []

  /** Sends the example to the engine. */
  protected abstract send(running: Running, group: Group): void
  /** Puts back what the author wrote. */
  protected abstract restore(): void

  showConsole(running: Running, console: number): void {
    this.#frame.classList.add('started')
    this.mount(running, this.#output, { layout: 'console', console })
  }

  forgetRun(): void {
    this.#frame.classList.remove('started')
    this.unmount()
  }

  override restyle(): void {
    super.restyle()
    const { language, theme } = appearanceOf(this)
    this.#frame.dataset.theme = theme
    if (this.#frame.lang === language) return
    this.#frame.lang = language
    for (const [node, property, en, zh] of this.#labels) node[property] = language === 'en' ? en : zh
  }

  /** Keeps a text of `node` in the reader's language. */
  protected label<Node extends HTMLElement>(node: Node, property: Label[1], en: string, zh: string): Node {
    this.#labels.push([node, property, en, zh])
    return node
  }

  protected drawFrame(parts: { above: Node[]; fields?: Node[]; below?: Node[]; canRun?: boolean }): void {
    const { above, fields = [], below = [], canRun = true } = parts
    const run = this.label(make('button', { className: 'button small primary', onclick: () => this.#run() }), 'textContent', 'Run', '运行')
    const reset = this.label(make('button', { className: 'button small', onclick: () => this.#reset() }), 'textContent', 'Reset', '重置')
    const bar = make('div', { className: 'example-bar' }, ...(canRun ? [run] : []), reset, make('span', { className: 'spinner' }), ...fields)
    const source = make('div', { className: 'example-source' }, ...above, bar)
    source.onkeydown = ({ key, ctrlKey, metaKey, target, isComposing }) => {
      if (key === 'Enter' && !isComposing && (ctrlKey || metaKey || target instanceof HTMLInputElement)) this.#run()
    }
    this.#output = make('div', { className: 'example-output' })
    this.#frame = make('div', { className: 'redstep embedded example' }, source, ...below, this.#output)
    this.#labels = this.#labels.filter(([node]) => this.#frame.contains(node))
    this.root.replaceChildren(make('div', { className: 'embed' }, this.#frame))
    this.reportProgress(NOTHING_RUN)
  }

  protected async whileLoading(use: (running: Running, group: Group) => void): Promise<void> {
    const { classList } = this.#frame
    classList.add('loading')
    await this.withEngine(use)
    classList.remove('loading')
  }

  #run(): void {
    // Pressing Run again during the download must not run the example twice.
    if (!this.#frame.classList.contains('loading')) void this.whileLoading((running, group) => this.send(running, group))
  }

  #reset(): void {
    this.restore()
    this.life?.group.reset()
  }
}
