// Files that go into and come out of the page.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { press } from './playground.mjs'

/** Drops files on the page: the contents of each, by name, or a list of such pairs. */
export function drop(page, files) {
  const pairs = Array.isArray(files) ? files : Object.entries(files)
  return page.evaluate(files => {
    const dataTransfer = new DataTransfer()
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
  }, pairs.map(([name, contents]) => [name, [...Buffer.from(contents)]]))
}

/** Presses a button, and gives the name and text of the file that it offers. */
export async function download(page, button) {
  await page.evaluate(() => {
    const [blobs, create] = [new Map(), URL.createObjectURL]
    URL.createObjectURL = blob => {
      const address = create(blob)
      return blobs.set(address, blob) && address
    }
    window.offered = new Promise(resolve => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(blobs.get(this.href).arrayBuffer().then(bytes => [this.download, new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes)]))
      }
    })
  })
  await press(page, button)
  return page.evaluate(() => window.offered)
}

/** The address of a file on disk with this text. */
export function onDisk(t, text) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-class-'))
  t.after(() => rmSync(directory, { recursive: true }))
  writeFileSync(join(directory, 'course.html'), text)
  return pathToFileURL(join(directory, 'course.html')).href
}

/** The text of the field with this name, once it has any. */
export function fieldText(page, name) {
  return page.locator(`textarea[aria-label="${name}"]`).filter(field => field.value !== '').map(field => field.value).wait()
}

/** Puts text into a field at once, as a paste does. */
export async function paste(page, selector, text) {
  await page.locator(selector).click()
  await page.evaluate(text => document.execCommand('insertText', false, text), text)
}
