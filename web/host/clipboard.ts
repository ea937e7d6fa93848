/** Copying text, also on plain `http:`, where browsers have no `navigator.clipboard`. */

export async function copy(text: string): Promise<void> {
  // The older way goes first, since it works only until the click has been handled.
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  addEventListener('copy', fill, true)
  const isCopied = document.execCommand('copy')
  removeEventListener('copy', fill, true)
  if (!isCopied) await navigator.clipboard.writeText(text)
}
