/** `<redstep-console>`: commands to edit and run, or a transcript that comes alive when it is run. */

import { codeField, make } from './dom.ts'
import { ExampleElement } from './example-element.ts'
import { markHidden, optionWords, promptOf, readExample } from './example-text.ts'
import type { Group, Running } from './group.ts'

const TALLEST_ROWS = 20
const UNITS: Record<string, [en: string, zh: string]> = { ms: ['ms', '毫秒'], s: ['s', '秒'], m: ['min', '分钟'], h: ['h', '小时'], d: ['d', '天'] }

export class ConsoleElement extends ExampleElement {
  static observedAttributes = ['lang', 'theme', 'group']

  #example = readExample('')
  #commands: HTMLTextAreaElement | undefined

  /** Elements joined only by their `group` attribute run in the order that the reader picks. */
  get prerequisite(): string | undefined {
    if (this.#isHidden()) return markHidden(this.#text())
    return this.#example.group === undefined ? undefined : this.#text()
  }

  override showConsole(running: Running, console: number): void {
    if (!this.#isHidden()) super.showConsole(running, console)
  }

  protected groupName(text: string): string | undefined {
    return this.attribute('group') ?? readExample(text).group
  }

  protected draw(text: string): void {
    const { shown, hidden, isTranscript } = (this.#example = readExample(text))
    this.#commands = undefined
    if (hidden) return this.root.replaceChildren()
    if (isTranscript) return this.drawFrame({ above: [this.#transcript(shown)] })
    const commands = (this.#commands = this.label(codeField('textarea', 'example-commands', shown), 'ariaLabel', 'Example to run', '要运行的示例'))
    commands.oninput = () => fitRows(commands)
    fitRows(commands)
    this.drawFrame({ above: shown ? [commands] : [], below: [this.#prompt()], canRun: shown !== '' })
  }

  protected send(_: Running, group: Group): void {
    group.run(this, this.#text())
  }

  protected restore(): void {
    if (!this.#commands) return
    this.#commands.value = this.#example.shown
    fitRows(this.#commands)
  }

  #text(): string {
    return this.#commands?.value ?? this.#example.whole
  }

  #isHidden(): boolean {
    return this.#example.hidden || this.hasAttribute('hidden')
  }

  #transcript(text: string): HTMLElement {
    const draw = (line: string): HTMLElement => {
      const [, amount, unit = ''] = /^wait=([\d.]+)(ms|[smhd])$/.exec(optionWords(line).join(' ')) ?? []
      const [en, zh] = UNITS[unit] ?? []
      if (en) return this.label(make('span', { className: 'wait' }), 'textContent', `${amount} ${en} later`, `${amount} ${zh}之后`)
      const prompt = promptOf(line)
      return make('span', {}, make('span', { className: 'prompt' }, prompt), line.slice(prompt.length))
    }
    return make('pre', { className: 'terminal example-transcript' }, ...text.split('\n').flatMap((line) => [draw(line), '\n']))
  }

  /** Stands in for the console until the engine is there. */
  #prompt(): HTMLElement {
    const line = this.label(codeField('textarea', '', ''), 'ariaLabel', 'Command', '命令')
    line.rows = 1
    line.onkeydown = (event) => {
      if (event.key !== 'Enter' || event.isComposing || event.shiftKey) return
      event.preventDefault()
      const text = line.value
      line.value = ''
      void this.whileLoading((_, group) => {
        group.run(this, text)
        this.mounted?.takeTyping(line.value)
        line.value = ''
      })
    }
    return make('label', { className: 'terminal console example-prompt' }, make('span', { className: 'prompt' }, 'redstep> '), line)
  }
}

function fitRows(field: HTMLTextAreaElement): void {
  field.rows = Math.min(field.value.split('\n').length, TALLEST_ROWS)
}
