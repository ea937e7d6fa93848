/** Errors, written out under their lines so that they need no hovering. */

import { StateEffect, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView, WidgetType } from '@codemirror/view'

/** Adds an error; `null` removes them all. */
export const markError = StateEffect.define<{ line: number; message: string } | null>()

class Message extends WidgetType {
  readonly text: string

  constructor(text: string) {
    super()
    this.text = text
  }

  override eq(other: Message): boolean {
    return other.text === this.text
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('div'), { className: 'code-error', textContent: `✗ ${this.text}` })
  }
}

export const errorMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    marks = marks.map(changes)
    for (const effect of effects) {
      if (!effect.is(markError)) continue
      if (!effect.value) return Decoration.none
      const { from, to } = newDoc.line(Math.min(effect.value.line, newDoc.lines))
      const message = Decoration.widget({ widget: new Message(effect.value.message), block: true, side: 1 })
      marks = marks.update({ add: [Decoration.line({ class: 'code-faulty' }).range(from), message.range(to)], sort: true })
    }
    return marks
  },
  provide: (field) => EditorView.decorations.from(field),
})
