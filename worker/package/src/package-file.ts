/** A file of the installed package. A server's bundler would turn the usual `new URL` into an address for browsers. */
export function packageFile(name: string): URL {
  return new URL(import.meta.url.replace(/[^/]*$/, name))
}
