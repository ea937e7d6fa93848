/** Starting the page, and saying why when it cannot start. */

import init, { mount } from 'wasm:page'
import type { Host } from './host.ts'

/** A module with one exception tag. Lua's errors need WebAssembly's exception handling. */
const EXCEPTION_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 13, 3, 1, 0, 0]

/** The first thing that Redstep needs and this browser lacks. */
export function missingFeature(): string | undefined {
  if (typeof WebAssembly !== 'object') return 'WebAssembly'
  if (!WebAssembly.validate(new Uint8Array(EXCEPTION_PROBE))) return 'WebAssembly exception handling'
  if (typeof Worker !== 'function') return 'Web Workers'
  if (typeof DecompressionStream !== 'function') return 'DecompressionStream'
  if (!CSS.supports('container-type', 'inline-size')) return 'CSS container queries'
  return undefined
}

/** Replaces the element's content with a message. No app is running to pick a language, so it has both. */
export function showMessage(element: HTMLElement, en: string, zh: string, retry?: () => void): void {
  const add = <Tag extends 'div' | 'p' | 'button'>(parent: Node, tag: Tag, properties: object): HTMLElement =>
    parent.appendChild(Object.assign(document.createElement(tag), properties))
  element.textContent = ''
  const box = add(element, 'div', { className: 'boot' })
  box.setAttribute('role', 'alert')
  add(box, 'p', { lang: 'en', textContent: en })
  add(box, 'p', { lang: 'zh-CN', textContent: zh })
  if (retry) add(box, 'button', { textContent: 'Try again · 重试', onclick: retry })
}

/** Fills `element` with the whole site. */
export async function bootSite(
  element: HTMLElement,
  host: Host,
  loadPage: () => Promise<WebAssembly.Module>,
): Promise<void> {
  const missing = missingFeature()
  if (missing) {
    return showMessage(
      element,
      `This browser cannot run Redstep: it lacks ${missing}. Use a current Firefox, Chrome, Edge or Safari.`,
      `这个浏览器无法运行 Redstep：缺少 ${missing}。请使用新版 Firefox、Chrome、Edge 或 Safari。`,
    )
  }
  const reload = (): void => location.reload()
  try {
    await init({ module_or_path: await loadPage() })
  } catch (error) {
    const reason = String(error)
    return showMessage(
      element,
      `Redstep could not be loaded. Check your connection, then try again. (${reason})`,
      `Redstep 加载失败。请检查网络后重试。（${reason}）`,
      reload,
    )
  }
  addEventListener('error', (event) => {
    if (!(event.error instanceof WebAssembly.RuntimeError)) return
    showMessage(
      element,
      'The page ran into a bug of its own. Reloading brings back your saved work.',
      '页面自身出现了错误。重新加载即可恢复已保存的内容。',
      reload,
    )
  })
  element.textContent = ''
  // The app lasts as long as something refers to it.
  Object.assign(element, { app: mount(element, host, { layout: 'site' }) })
}
