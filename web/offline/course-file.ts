/** Copies of `redstep.html` with other lessons in them. */

import { type PackedLesson, pack } from '../host/packed.ts'

/** The element of `redstep.html` that holds its lessons. */
export const COURSE_ID = 'course'

/** `singleFile` with these lessons in place of its own. Packing keeps their text out of the markup. */
export async function withLessons(singleFile: string, lessons: PackedLesson[]): Promise<string> {
  const course = new RegExp(`(<script id="${COURSE_ID}" type="text/plain">)[^<]+`)
  if (!course.test(singleFile)) throw new Error('redstep.html is incomplete')
  const packed = await pack(JSON.stringify(lessons))
  return singleFile.replace(course, (_, opening: string) => opening + packed)
}
