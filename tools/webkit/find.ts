/**
 * Runs in the page. Finds elements by CSS, or by the other selectors that the tests use: `button/NAME`,
 * `::-p-text(TEXT)` and `::-p-aria([name="NAME"]…)`.
 */
export function find(selector: string): Element[] {
  const all = (css: string): Element[] => [...(document.querySelector(':modal') ?? document).querySelectorAll(css)]
  const nameOf = (element: Element): string => (element.ariaLabel ?? (element.closest('label') ?? element).textContent).trim()

  const name = /^button\/(.*)/s.exec(selector)?.[1] ?? /^::-p-aria\(\[name="(.*?)"\]/.exec(selector)?.[1]
  if (name !== undefined) {
    const named = all(selector.startsWith('button/') ? 'button' : 'button, a, input, select, textarea')
    return named.filter(element => nameOf(element) === name && element.checkVisibility() && element.ariaDisabled !== 'true')
  }
  const [, css, text] = /^(.*)::-p-text\((.*)\)$/.exec(selector) ?? []
  if (css === undefined || text === undefined) return [...document.querySelectorAll(selector)]
  const holders = all(/\S$/.test(css) ? css : `${css}*`).filter(element => element.textContent.includes(text))
  return holders.filter(holder => !holders.some(inner => inner !== holder && holder.contains(inner)))
}
