// One adapter for each engine that is measured.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type * as Redstep from '../../worker/package/src/index.ts'
import { DIST } from '../paths.ts'

/** Sends a command and gives its RESP2 reply. */
export type Call = (name: string, ...args: string[]) => Promise<unknown>

interface Adapter {
  /** Imports the engine, starts it and connects. */
  open(redisPort: number): Promise<Call>
  /** What a browser must download: a script to bundle, and files that count as they are. */
  download?: { entry: string; assets: string[] }
}

const PACKAGE = join(DIST, 'package')

export function importRedstep(): Promise<typeof Redstep> {
  return import(pathToFileURL(join(PACKAGE, 'index.js')).href) as Promise<typeof Redstep>
}

function ioredisCall(client: unknown): Call {
  const methods = client as Record<string, (...args: string[]) => Promise<unknown>>
  return (name, ...args) => methods[name.toLowerCase()]!(...args)
}

export const ENGINES: Record<string, Adapter> = {
  redstep: {
    download: { entry: `export * from '${PACKAGE}/index.js'`, assets: [join(PACKAGE, 'redstep.wasm')] },
    async open() {
      const connection = (await (await importRedstep()).createEngine()).connect()
      return (...args) => connection.call(...args)
    },
  },
  // Its speeds include a loopback round trip for each command.
  redis: {
    async open(port) {
      const { Redis } = await import('ioredis')
      return ioredisCall(new Redis({ host: '127.0.0.1', port, retryStrategy: null }))
    },
  },
  'ioredis-mock': {
    download: { entry: `export { default } from 'ioredis-mock/browser.js'`, assets: [] },
    async open() {
      const { default: Redis } = await import('ioredis-mock')
      return ioredisCall(new Redis())
    },
  },
  'js-redis-server': {
    // A lower bound: the Buffer and crypto polyfills that it needs are left out.
    download: {
      entry: `export { createInMemoryRedis } from 'js-redis-server'`,
      assets: ['node_modules/lua-redis-wasm/dist/redis_lua.wasm'],
    },
    async open() {
      const connection = (await (await import('js-redis-server')).createInMemoryRedis()).connect()
      return (...args) => connection.command(...args)
    },
  },
}
