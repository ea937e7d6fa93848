/** Completion of Redis commands, wherever each kind of code names them, and of the names that it is given. */

import type { Completion, CompletionSource } from '@codemirror/autocomplete'

export type Kind = 'setup' | 'script' | 'program' | 'property'

export interface Vocabulary {
  commands: { name: string; syntax: string; summary: string }[]
  scripts: string[]
}

const LUA = 'tonumber tostring ipairs pairs pcall unpack string table math cjson'
const GLOBALS: Record<Kind, string> = {
  setup: '',
  script: `${LUA} redis KEYS ARGV`,
  program: `${LUA} client connect db choose token spawn sleep now record name index scripts params print`,
  property: `${LUA} redis count values times per_client facts crashes connect db queries params now`,
}
const REDIS_FUNCTIONS = 'call pcall error_reply status_reply sha1hex log setresp'

export function completions(kind: Kind, vocabulary: Vocabulary): CompletionSource {
  const words = (list: string): Completion[] => list.split(' ').map((label) => ({ label }))
  const commands = (spell: (name: string) => string): Completion[] =>
    vocabulary.commands
      .filter(({ name }) => /^\w+$/.test(name))
      .map(({ name, syntax, summary }) => ({ label: spell(name), detail: syntax, info: summary }))

  function optionsAfter(before: string, wanted: boolean): Completion[] {
    if (kind === 'setup') return wanted && !before.trim() ? commands((name) => name.toUpperCase()) : []
    if (/redis\.p?call\s*\(\s*["']$/.test(before)) return commands((name) => name.toUpperCase())
    // In a comment or a string.
    if (/--|["']/.test(before.replace(/"[^"]*"|'[^']*'/g, ''))) return []
    if (kind === 'program' && /\w:$/.test(before)) return [...commands((name) => name.toLowerCase()), { label: 'receive' }]
    if (kind === 'program' && /\bscripts\.$/.test(before)) return vocabulary.scripts.map((label) => ({ label }))
    if (kind !== 'program' && /\bredis\.$/.test(before)) return words(REDIS_FUNCTIONS)
    return wanted && !/[.:]$/.test(before) ? words(GLOBALS[kind]) : []
  }

  return (context) => {
    const word = context.matchBefore(/\w*/)
    if (!word) return null
    const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from)
    // Unasked, Lua's names would pop up over a local such as `n` or an `end`, and take the next Enter.
    const options = optionsAfter(before, context.explicit || (kind === 'setup' && word.text !== ''))
    return options.length > 0 ? { from: word.from, options, validFor: /^\w*$/ } : null
  }
}
