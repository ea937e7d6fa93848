/** `<redstep-script>`: one script with its keys and arguments, which Run opens in the stepper. */

import { codeField, make } from './dom.ts'
import { ExampleElement } from './example-element.ts'
import { Group, type Running } from './group.ts'

export class ScriptElement extends ExampleElement {
  static observedAttributes = ['lang', 'theme', 'keys', 'args', 'setup', 'group']

  #keys = make('input')
  #args = make('input')

  /** An open stepper stops its engine's clock, so a script never shares one. Its `group` only gives it data. */
  protected groupName(): undefined {
    return undefined
  }

  protected draw(source: string): void {
    this.#keys = codeField('input', '', '')
    this.#args = codeField('input', '', '')
    this.restore()
    this.drawFrame({
      above: [make('pre', { className: 'terminal example-script' }, source)],
      fields: [make('label', {}, 'KEYS', this.#keys), make('label', {}, 'ARGV', this.#args)],
    })
  }

  protected send(running: Running, group: Group): void {
    const { engine } = running
    const refused = (message: string): void => this.showError(message)
    const setup = [...Group.prerequisites(this.attribute('group'), this), this.attribute('setup') ?? '']
    group.reset()
    setup.forEach((text, index) => engine.runExample(index + 1, text, false, refused))
    engine.traceScript(this.life?.text ?? '', this.#keys.value, this.#args.value, refused)
    this.showConsole(running, 0)
  }

  protected restore(): void {
    this.#keys.value = this.attribute('keys') ?? ''
    this.#args.value = this.attribute('args') ?? ''
  }
}
