// Driving the elements. Each is named by a selector, or by its place among the page's consoles.

/** An expression that calls `look` on the element's shadow root. */
function inside(target, look, argument) {
  const find = target => (typeof target === 'number' ? document.querySelectorAll('redstep-console')[target] : document.querySelector(target))
  return `(${look})((${find})(${JSON.stringify(target)})?.shadowRoot, ${JSON.stringify(argument)})`
}

const until = (page, expression) =>
  page.waitForFunction(expression, { polling: 50 }).catch(cause => {
    throw new Error(`never true: ${expression}`, { cause })
  })

/** What the reader can see of the element, or of the part that `selector` names. */
export function textOf(page, target, selector = '.embed') {
  return page.evaluate(inside(target, (root, selector) => root.querySelector(selector)?.innerText ?? '', selector))
}

export function has(page, target, selector) {
  return until(page, inside(target, (root, selector) => root?.querySelector(selector), selector))
}

/** Waits for text that the engine has drawn, as opposed to a transcript that only shows it. */
export function shows(page, target, text) {
  const look = (root, text) => (root?.querySelector('.example-output') ?? root?.querySelector('.embed'))?.innerText.includes(text)
  return until(page, inside(target, look, text))
}

export async function press(page, target, label) {
  const look = (root, label) =>
    [...(root?.querySelectorAll('button:not([aria-disabled])') ?? [])].find(button => [button.textContent.trim(), button.ariaLabel].includes(label))
  const button = await until(page, inside(target, look, label))
  await button.evaluate(button => button.scrollIntoView({ block: 'center', behavior: 'instant' }))
  await button.click()
}
