/**
 * Runs a script made by the build's `classicScript`, and gives its exports.
 * Unlike a module, such a script loads from another origin without CORS headers.
 */
export function importClassic<Exports>(address: string): Promise<Exports> {
  const script: HTMLScriptElement & { exported?: Exports } = document.createElement('script')
  return new Promise<Exports>((resolve, reject) => {
    script.onload = script.onerror = () => {
      script.remove()
      if (script.exported) resolve(script.exported)
      else reject(new Error(address))
    }
    script.src = address
    document.head.append(script)
  })
}
