/** CodeMirror's own styles, under a Content-Security-Policy that forbids `<style>` elements. */

import { StyleModule } from 'style-mod'

const sheets = new WeakMap<DocumentOrShadowRoot, CSSStyleSheet>()

/** Makes CodeMirror use a constructed style sheet in a document, as it does by itself only in a shadow root. */
export function adoptStyles(): void {
  StyleModule.mount = (root, modules) => {
    let sheet = sheets.get(root)
    if (!sheet) sheets.set(root, (sheet = new CSSStyleSheet()))
    sheet.replaceSync(
      [modules]
        .flat()
        .map((module) => module.getRules())
        .join('\n'),
    )
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [sheet, ...root.adoptedStyleSheets]
  }
}
