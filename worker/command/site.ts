/** What `cli/src/site.rs` needs from Node. */

import { cpSync, existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { serveDirectory } from '../../tools/static-server.ts'

const SITE = fileURLToPath(new URL('../site', import.meta.url))

export function copySite(folder: string): void {
  const isEarlierCopy = ['embed.js', 'embed-app.js'].every((name) => existsSync(join(folder, name)))
  // The site has an index.html, and so may the folder.
  if (existsSync(folder) && !isEarlierCopy && readdirSync(folder).some((name) => !name.startsWith('.'))) {
    throw new Error(`The folder holds other files, so nothing was copied. Name a new one, such as ${join(folder, 'redstep')}.`)
  }
  cpSync(SITE, folder, { recursive: true })
  console.log(`Copied the site to ${folder}`)
}

export function serveSite(port: number): void {
  serveDirectory(SITE, { port }).then(
    ({ url }) => console.log(`Redstep is at ${url} (Ctrl-C stops it)`),
    (error: Error) => {
      console.error(`Cannot use port ${port}: ${error.message}. Choose another with --port.`)
      process.exitCode = 1
    },
  )
}
