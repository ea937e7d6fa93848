/** Copies of `redstep.html` with other lessons in them. */

import { type PackedLesson, pack } from '../host/packed.ts'

/** The element of `redstep.html` that holds its lessons. */
export const COURSE_ID = 'course'

const HANDOUT_MARK = '<meta name="redstep-handout">'

/** What tells this document from other hand-outs, if it is one. Files with the same lessons count as one. */
export function handoutName(course: string): string | undefined {
  if (!document.querySelector('meta[name="redstep-handout"]')) return undefined
  const mix = (hash: bigint, character: string): bigint => BigInt.asUintN(64, (hash ^ BigInt(character.charCodeAt(0))) * 0x100000001b3n)
  return [...course].reduce(mix, 0n).toString(36)
}

/** `singleFile` with these lessons in place of its own. Packing keeps their text out of the markup. */
export async function withLessons(singleFile: string, lessons: PackedLesson[]): Promise<string> {
  const course = new RegExp(`(<script id="${COURSE_ID}" type="text/plain">)[^<]+`)
  if (!course.test(singleFile)) throw new Error('redstep.html is incomplete')
  const packed = await pack(JSON.stringify(lessons))
  const marked = singleFile.replace(new RegExp(`(${HANDOUT_MARK})?</head>`), `${HANDOUT_MARK}</head>`)
  return marked.replace(course, (_, opening: string) => opening + packed)
}
