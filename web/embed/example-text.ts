/**
 * The little that must be known of an example before the engine has loaded. Only the engine decides what an
 * example runs: `core/src/console/example` has the format.
 */

const OPTIONS = /^\s*#\s*redstep\s*[:：](.*)$/i
/** Such as `127.0.0.1:6379[1]> `, `redis> `, `> ` or a shell's before redis-cli. */
const PROMPT = /^\s*(?:(?:redis(?:-cli)?|redstep|valkey)? ?(?:[\w.:[\]-]+:\d+)?(?:\[\d+\])?(?:\([\w ]+\))?[>＞] ?|(?:\S*@.*)?[$%➜] +(?=redis-cli))/

export interface ExampleText {
  /** Everything, for the engine. */
  whole: string
  /** Without the options that only place the example in its page. */
  shown: string
  group: string | undefined
  hidden: boolean
  isTranscript: boolean
}

export function readExample(whole: string): ExampleText {
  const [first = '', ...rest] = whole.split('\n')
  const words = optionWords(first)
  const others = words.filter((word) => !/^(group=.|hidden$)/i.test(word))
  const lines = words.length ? [...(others.length ? [`# redstep: ${others.join(' ')}`] : []), ...rest] : [first, ...rest]
  return {
    whole,
    shown: lines.join('\n').replace(/^\s*\n/, ''),
    group: words.findLast((word) => /^group=./i.test(word))?.slice('group='.length),
    hidden: words.some((word) => /^hidden$/i.test(word)),
    isTranscript: lines.some((line) => promptOf(line)),
  }
}

/** The same example with the option `hidden`, which belongs on its first line. */
export function markHidden(text: string): string {
  return text.replace(/^.*/, (first) => (OPTIONS.test(first) ? `${first} hidden` : `# redstep: hidden\n${first}`))
}

export function optionWords(line: string): string[] {
  return OPTIONS.exec(line)?.[1]?.match(/\S+/g) ?? []
}

export function promptOf(line: string): string {
  return PROMPT.exec(line)?.[0] ?? ''
}

/** The text inside an element or a code block, without the indentation of the HTML around it. */
export function textInside(element: Element): string {
  // A documentation tool may put a copy button or line numbers beside the code.
  const lines = withLineBreaks(element.querySelector('code') ?? element).split(/\r?\n/)
  const indents = lines.slice(1).filter((line) => line.trim()).map((line) => line.search(/\S/))
  const indent = new RegExp(`^\\s{0,${lines[0]?.trim() ? 0 : Math.min(...indents, 200)}}`)
  return lines.map((line) => line.replace(indent, '')).join('\n').trim()
}

function withLineBreaks(node: Node): string {
  if (node instanceof Text) return node.data
  if (node instanceof HTMLBRElement) return '\n'
  const text = [...node.childNodes].map(withLineBreaks).join('')
  // Prism gives an empty line both a line break and a <br>.
  return text === '\n\n' && node.lastChild instanceof HTMLBRElement ? '\n' : text
}
