import type { EngineOptions } from './api.ts'
import { importFromNode, IN_NODE } from './node.ts'
import { packageFile } from './package-file.ts'

const compiled = new Map<string, Promise<WebAssembly.Module>>()

/** Compiles the engine. Each address is downloaded and compiled once, however many engines use it. */
export function loadModule(source: EngineOptions['wasm']): Promise<WebAssembly.Module> {
  // Unlike instanceof, this knows bytes from another realm, such as a test runner's.
  if (typeof source === 'object' && 'byteLength' in source) return WebAssembly.compile(source as BufferSource)

  const address = String(source ?? (IN_NODE ? packageFile('redstep.wasm') : new URL('./redstep.wasm', import.meta.url)))
  const module = compiled.get(address) ?? compileFrom(address)
  compiled.set(address, module)
  return module
}

async function compileFrom(address: string): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(await read(address))
  } catch (cause) {
    compiled.delete(address)
    throw new Error(`Redstep could not load its engine from ${address}: ${String(cause)}`, { cause })
  }
}

async function read(address: string): Promise<BufferSource> {
  if (IN_NODE && !/^(https?|data|blob):/.test(address)) {
    const { readFile } = await importFromNode('node:fs/promises')
    return readFile(address.startsWith('file:') ? new URL(address) : address)
  }
  const response = await fetch(address)
  if (!response.ok) throw new Error(`status ${response.status}`)
  return response.arrayBuffer()
}
