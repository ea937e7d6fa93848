import { once } from 'node:events'
import { type ServerResponse, createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import sirv from 'sirv'

export interface ServerOptions {
  /** The default is any free port. */
  port?: number
  /** The sub-path under which the files appear, with a slash at both ends. */
  base?: string
  headers?: Record<string, string>
  /** Sees each request first, and says whether it has dealt with it. */
  intercept?: (path: string, response: ServerResponse) => boolean
}

export interface StaticServer {
  url: string
  /** Every path asked for, in order. */
  requests: string[]
  close(): void
}

/** Serves a directory on loopback, as a plain static host would. */
export async function serveDirectory(directory: string, options: ServerOptions = {}): Promise<StaticServer> {
  const { port = 0, base = '/', headers = {}, intercept } = options
  const serveFile = sirv(directory, { dev: true, etag: true })
  const requests: string[] = []
  const server = createServer((request, response) => {
    const path = request.url ?? '/'
    requests.push(path)
    response.setHeaders(new Map(Object.entries(headers)))
    if (intercept?.(path, response)) return
    if (!path.startsWith(base)) return void response.writeHead(404).end()
    request.url = path.slice(base.length - 1)
    serveFile(request, response)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}`,
    requests,
    close: () => server.close().closeAllConnections(),
  }
}
