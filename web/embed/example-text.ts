/** The commands written inside an element, without the indentation of the HTML around them. */
export function exampleCommands(element: Element): string {
  // A documentation tool may put a copy button or line numbers beside the code.
  const lines = ((element.querySelector('code') ?? element).textContent ?? '').split(/\r?\n/)
  const indents = lines.slice(1).filter((line) => line.trim()).map((line) => line.search(/\S/))
  const indent = new RegExp(`^\\s{0,${lines[0]?.trim() ? 0 : Math.min(...indents, 200)}}`)
  return lines.map((line) => line.replace(indent, '')).join('\n').trim()
}
