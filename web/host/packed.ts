/**
 * Sources that travel inside a script or a page, each gzipped and then written in base64.
 * They need no `fetch`, so they work from disk, and from another origin without CORS headers.
 */

import { type LessonEntry, type Sources, once } from './host.ts'

export type AssetName = 'page.wasm' | 'worker.wasm' | 'worker.js' | 'redstep.css'
export type Assets = Record<AssetName, string>

export interface PackedLesson extends LessonEntry {
  text: string
}

export function gunzip(gzipped: Blob): Response {
  return new Response(gzipped.stream().pipeThrough(new DecompressionStream('gzip')))
}

export function unpack(packed: string): Response {
  const binary = atob(packed)
  const bytes = new Uint8Array(binary.length)
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index)
  return gunzip(new Blob([bytes]))
}

export async function pack(text: string): Promise<string> {
  const gzipped = new Response(new Blob([text]).stream().pipeThrough(new CompressionStream('gzip')))
  return btoa(Array.from(new Uint8Array(await gzipped.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''))
}

export async function unpackModule(packed: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await unpack(packed).arrayBuffer())
}

/** An address from which the packed script can be run. */
export async function unpackScript(packed: string): Promise<string> {
  return URL.createObjectURL(new Blob([await unpack(packed).blob()], { type: 'text/javascript' }))
}

export function packedEngine(assets: Assets): Pick<Sources, 'engine' | 'newWorker'> {
  const workerAddress = once(() => unpackScript(assets['worker.js']))
  return {
    engine: () => unpackModule(assets['worker.wasm']),
    newWorker: async () => new Worker(await workerAddress()),
  }
}

export function packedCourse(load: () => string | Promise<string>): Pick<Sources, 'lessons' | 'lessonText'> {
  const lessons = once(async () => (await unpack(await load()).json()) as PackedLesson[])
  return {
    lessons,
    lessonText: async (name) => (await lessons()).find((lesson) => lesson.name.toLowerCase() === name.toLowerCase())?.text,
  }
}

export function packedSources(assets: Assets, course: string): Omit<Sources, 'siteAddress' | 'loadEditor'> {
  return { ...packedEngine(assets), ...packedCourse(() => course) }
}
