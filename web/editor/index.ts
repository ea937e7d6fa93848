/** The code editor, bundled by itself and loaded on first use. `src/editor/code.rs` has the other side. */

import { acceptCompletion, autocompletion } from '@codemirror/autocomplete'
import { history, historyKeymap, indentLess, indentMore, insertNewline, standardKeymap } from '@codemirror/commands'
import { HighlightStyle, indentOnInput, StreamLanguage, syntaxHighlighting } from '@codemirror/language'
import { lua } from '@codemirror/legacy-modes/mode/lua'
import { EditorState, type Extension, Prec, Transaction } from '@codemirror/state'
import { EditorView, keymap, lineNumbers } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { completions, type Kind, type Vocabulary } from './completion.ts'
import { errorMarks, markError } from './errors.ts'
import { adoptStyles } from './styles.ts'

export interface CodeEditor {
  /** `id` is a kind and what tells it from the others, such as `script 0 1`. Each has an undo history of its own. */
  show(id: string, text: string): void
  clearErrors(): void
  /** Lines count from 1; an error without one is not marked. */
  markError(line: number, message: string): void
  addCommand(name: string, syntax: string, summary: string): void
  /** Names with spaces between them. */
  setScripts(names: string): void
  destroy(): void
}

const CHINESE = { Code: '代码', Completions: '补全建议', 'Selection deleted': '已删除所选内容' }

// The classes are those of code that is only shown.
const LUA: Extension = [
  StreamLanguage.define(lua),
  indentOnInput(),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, class: 'lua-keyword' },
      { tag: tags.string, class: 'lua-string' },
      { tag: tags.number, class: 'lua-number' },
      { tag: tags.comment, class: 'lua-comment' },
    ]),
  ),
]

// Tab only accepts a completion, and otherwise leaves the editor.
const KEYS = keymap.of([
  { key: 'Tab', run: acceptCompletion },
  { key: 'Mod-]', run: indentMore },
  { key: 'Mod-[', run: indentLess },
  ...standardKeymap,
  ...historyKeymap,
])

// A whole line of the setup may be one word, so there only Tab accepts a completion.
const ENTER_ENDS_LINE = Prec.highest(keymap.of([{ key: 'Enter', run: insertNewline }]))

export function createEditor(parent: HTMLElement, language: string, onChange: (text: string) => void): CodeEditor {
  adoptStyles()
  const phrases: Record<string, string> = language.startsWith('zh') ? CHINESE : {}
  const vocabulary: Vocabulary = { commands: [], scripts: [] }
  const view = new EditorView({ parent })
  const states = new Map<string, EditorState>()
  let shown = ''

  function newState(kind: Kind, doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        kind === 'setup' ? [] : LUA,
        KEYS,
        kind === 'setup' ? ENTER_ENDS_LINE : [],
        history(),
        lineNumbers(),
        errorMarks,
        autocompletion({ override: [completions(kind, vocabulary)], icons: false }),
        EditorView.lineWrapping,
        EditorState.phrases.of(phrases),
        EditorView.contentAttributes.of({ 'aria-label': phrases.Code ?? 'Code', tabindex: '0' }),
        EditorView.updateListener.of(({ transactions, state }) => {
          const isTyped = (change: Transaction): boolean => change.docChanged && !change.annotation(Transaction.remote)
          if (transactions.some(isTyped)) onChange(state.doc.toString())
        }),
      ],
    })
  }

  return {
    show(id, text) {
      if (id !== shown) {
        states.set(shown, view.state)
        view.setState(states.get(id) ?? newState(id.split(' ')[0] as Kind, text))
        if (!shown) view.focus()
        shown = id
      }
      const insert = view.state.toText(text)
      if (!insert.eq(view.state.doc)) {
        const changes = { from: 0, to: view.state.doc.length, insert }
        view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] })
      }
    },
    clearErrors: () => view.dispatch({ effects: markError.of(null) }),
    markError: (line, message) => line > 0 && view.dispatch({ effects: markError.of({ line, message }) }),
    addCommand: (name, syntax, summary) => vocabulary.commands.push({ name, syntax, summary }),
    setScripts(names) {
      vocabulary.scripts = names.split(' ').filter(Boolean)
    },
    destroy: () => view.destroy(),
  }
}
