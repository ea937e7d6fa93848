export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

/** A field whose text no browser corrects. */
export function codeField<Tag extends 'input' | 'textarea'>(tag: Tag, className: string, value: string): HTMLElementTagNameMap[Tag] {
  const field = document.createElement(tag)
  for (const name of ['autocorrect', 'autocapitalize']) field.setAttribute(name, 'off')
  return Object.assign(field, { className, value, spellcheck: false })
}
