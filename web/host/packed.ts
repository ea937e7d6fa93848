/**
 * Sources that travel inside a script or a page, each compressed and then written in base64.
 * They need no `fetch`, so they work from disk, and from another origin without CORS headers.
 */

import { type LessonEntry, type Sources, once } from './host.ts'

export type AssetName = 'page.wasm' | 'worker.wasm' | 'worker.js' | 'redstep.css'
export type Assets = Record<AssetName, string>

export interface PackedLesson extends LessonEntry {
  text: string
}

export function fromBase64(packed: string): Blob {
  const binary = atob(packed)
  const bytes = new Uint8Array(binary.length)
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index)
  return new Blob([bytes])
}

export function unpack(packed: string): Response {
  return new Response(fromBase64(packed).stream().pipeThrough(new DecompressionStream('gzip')))
}

export async function pack(text: string): Promise<string> {
  const gzipped = new Response(new Blob([text]).stream().pipeThrough(new CompressionStream('gzip')))
  return btoa(Array.from(new Uint8Array(await gzipped.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''))
}

/** An address from which the packed script can be run. */
export async function unpackScript(packed: string): Promise<string> {
  return URL.createObjectURL(new Blob([await unpack(packed).blob()], { type: 'text/javascript' }))
}

export function packedCourse(load: () => string | Promise<string>): Pick<Sources, 'lessons' | 'lessonText'> {
  const lessons = once(async () => (await unpack(await load()).json()) as PackedLesson[])
  return {
    lessons,
    lessonText: async (name) => (await lessons()).find((lesson) => lesson.name.toLowerCase() === name.toLowerCase())?.text,
  }
}
