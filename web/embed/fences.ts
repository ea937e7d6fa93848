/**
 * Makes the code blocks that Markdown tools mark as `redis` runnable, on this page and on each that the site
 * puts in its place. React or Vue may own a block, so it stays where it is and the element goes inside it.
 */

import { readExample, textInside } from './example-text.ts'

const MARKED = 'code[class~="language-redis" i], [class~="language-redis" i] code'
const STYLES = `
  [data-redstep] { padding: 0 !important; border: 0 !important; background: none !important; box-shadow: none !important; overflow: visible !important; color: inherit !important }
  [data-redstep] > [class*='codeBlockTitle'] { border: 0 }
  [data-redstep]::before, [data-redstep]::after, [data-redstep='hidden'],
  [data-redstep] > :not(redstep-console, .filename, [class*='codeBlockTitle']) { display: none !important }`
const HYDRATION_POLL_MS = 50

export function watchFences(): void {
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(STYLES)
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet]
  afterHydration(() => {
    adoptBlocks()
    new MutationObserver(adoptBlocks).observe(document.body, { childList: true, characterData: true, subtree: true })
  })
}

/** Docusaurus and VitePress report an error if the page changes before they have taken it over. */
function afterHydration(then: () => void): void {
  const vitePress = document.querySelector('meta[name="generator"][content^="VitePress"]')
  // A VitePress site in its MPA mode has no script that would take over.
  const awaitsVue = vitePress && '__VP_SITE_DATA__' in window && !('__vue_app__' in (document.getElementById('app') ?? {}))
  if (awaitsVue || document.documentElement.dataset.hasHydrated === 'false') setTimeout(afterHydration, HYDRATION_POLL_MS, then)
  else then()
}

function adoptBlocks(): void {
  for (const code of document.querySelectorAll(MARKED)) {
    const block = code.closest('div[class~="language-redis" i]') ?? code.closest('pre')
    if (!block || code.closest('redstep-console, redstep-script')) continue
    const element = block.querySelector(':scope > redstep-console') ?? block.appendChild(document.createElement('redstep-console'))
    const text = textInside(block)
    if (element.textContent === text && block.hasAttribute('data-redstep')) continue
    element.textContent = text
    block.setAttribute('data-redstep', readExample(text).hidden ? 'hidden' : '')
  }
}
