/** The language and theme of the page around an element. */

const DARK = '[data-theme="dark"], [data-bs-theme="dark"], [data-md-color-scheme="slate"], html.dark, body.dark'
const LIGHT = '[data-theme="light"], [data-bs-theme="light"], html.light, body.light'

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')

export interface Appearance {
  language: 'en' | 'zh-CN'
  theme: 'light' | 'dark'
}

export function appearanceOf(element: Element): Appearance {
  const tags = [element.closest('[lang]')?.getAttribute('lang') ?? '', ...navigator.languages]
  const chosen = element.getAttribute('theme')?.trim().toLowerCase()
  return {
    language: /^zh/i.test(tags.find((tag) => /^(en|zh)/i.test(tag)) ?? '') ? 'zh-CN' : 'en',
    theme: chosen === 'light' || chosen === 'dark' ? chosen : isOnDarkPage(element) ? 'dark' : 'light',
  }
}

/** Sites mark their theme in many ways, but nearly all paint a background. */
function isOnDarkPage(element: Element): boolean {
  const marked = element.closest(`${DARK}, ${LIGHT}`)
  if (marked) return marked.matches(DARK)
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(getComputedStyle(parent).backgroundColor)?.slice(1)
    if (channels) return channels.reduce((sum, channel) => sum + Number(channel), 0) < 3 * 128
  }
  const { colorScheme } = getComputedStyle(element)
  return colorScheme === 'dark' || (colorScheme !== 'light' && systemIsDark.matches)
}

/** Calls `changed` whenever a site's switch, or the system's, may have been used. */
export function watchAppearance(changed: () => void): void {
  const roots: (EventTarget | null)[] = [document.documentElement, document.body]
  const observer = new MutationObserver(changed)
  for (const root of roots) if (root instanceof Node) observer.observe(root, { attributes: true })
  addEventListener('transitionend', ({ target }) => roots.includes(target) && changed())
  systemIsDark.addEventListener('change', changed)
}
