// One engine for each host and port.
import { localChannel } from '../channel.ts'
import { WasmEngine } from '../engine.ts'
import { instantiateNow } from '../load-now.ts'
import { readOptions } from '../options.ts'

export interface Place {
  host?: string
  port?: number
  path?: string
}

const LOOPBACK = ['localhost', '127.0.0.1', '::1']
const ENGINES = Symbol.for('redstep.engines')

/** On the global object, so that they outlast `resetModules` and a development server's reloads. */
export const engines = ((globalThis as { [ENGINES]?: Map<string, WasmEngine> })[ENGINES] ??= new Map<string, WasmEngine>())

export function addressOf({ host = 'localhost', port = 6379, path }: Place): string {
  return path || `${LOOPBACK.includes(host) ? '127.0.0.1' : host}:${port}`
}

/** A closed engine gives way to an empty one, as after a restart. */
export function engineAt(address: string): WasmEngine {
  let engine = engines.get(address)
  if (!engine || engine.isClosed) {
    engine = new WasmEngine(localChannel(instantiateNow()), readOptions({ clock: 'real' }))
    engines.set(address, engine)
  }
  return engine
}
