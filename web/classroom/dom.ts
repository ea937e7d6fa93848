/** Elements for the teacher's page. Strings always become text. */

export type Child = Node | string
/** Picks the words for the page's language. Both are required, so a missing translation does not compile. */
export type Say = (en: string, zh: string) => string
/** Every lesson, with its title in the page's language. */
export type Course = { name: string; title: string }[]

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties)
  created.append(...children)
  return created
}

export const box = (className: string, ...children: Child[]): HTMLElement => element('div', { className }, ...children)

export function button(text: string, onclick: () => unknown, className = 'button'): HTMLButtonElement {
  return element('button', { type: 'button', className, onclick }, text)
}

export function section(title: string, explanation: string, ...children: Child[]): HTMLElement {
  const heading = element('h2', { className: 'dialog-title' }, title)
  return element('section', { className: 'card stack' }, heading, element('p', { className: 'muted' }, explanation), ...children)
}

export function filePicker(text: string, take: (files: File[]) => unknown): HTMLElement {
  const input = element('input', { type: 'file', multiple: true, hidden: true })
  input.onchange = () => {
    take([...(input.files ?? [])])
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = ''
  }
  return box('row', button(text, () => input.click(), 'button primary'), input)
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
