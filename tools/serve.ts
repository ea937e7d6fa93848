// ./dev serve: builds the site and serves it on loopback until interrupted.
import { parseArgs } from 'node:util'
import { buildSite } from './build/site.ts'
import { serveDirectory } from './static-server.ts'

const USUAL_PORT = 8080

const { values } = parseArgs({ options: { port: { type: 'string' }, debug: { type: 'boolean' } } })
const port = Number(values.port ?? USUAL_PORT)
if (!Number.isInteger(port) || port < 0 || port > 65535) {
  console.error(`./dev serve: '${values.port}' is not a port number`)
  process.exit(2)
}

const site = await buildSite(values.debug ? 'debug' : 'release')
const server = await serveDirectory(site, { port }).catch((error: Error) => {
  console.error(`Cannot use port ${port}: ${error.message}`)
  return values.port === undefined ? serveDirectory(site) : process.exit(1)
})
console.log(`Redstep is at ${server.url} (Ctrl-C stops it)`)
