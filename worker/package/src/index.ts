import type { Engine, EngineOptions } from './api.ts'
import { localChannel, workerChannel } from './channel.ts'
import { WasmEngine } from './engine.ts'
import { IMPORTS } from './instance.ts'
import { loadModule } from './load.ts'
import { readOptions } from './options.ts'

export * from './api.ts'

/** Starts an empty engine that shares nothing with any other. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  const settings = readOptions(options)
  const module = await loadModule(options.wasm)
  const channel = options.worker ? await workerChannel(module) : localChannel(await WebAssembly.instantiate(module, IMPORTS))
  const engine = new WasmEngine(channel, settings)
  await engine.started
  return engine
}
