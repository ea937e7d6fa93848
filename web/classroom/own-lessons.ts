/** Lesson files that the user has opened. They join the course, and one with a built-in lesson's name stands in for it. */

import type { Sources } from '../host/host.ts'
import type { PackedLesson } from '../host/packed.ts'

const KEY_PREFIX = 'redstep:1:own-lesson:'

/** What storage would not take lasts until the tab is closed. */
const unsaved = new Map<string, PackedLesson>()

export function ownLessons(): PackedLesson[] {
  const lessons = new Map([...savedLessons().map((lesson) => [lesson.name, lesson] as const), ...unsaved])
  return [...lessons.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
}

/** Says whether the lesson will outlast this tab. */
export function keepLesson(lesson: PackedLesson): boolean {
  try {
    localStorage.setItem(KEY_PREFIX + lesson.name, JSON.stringify(lesson))
    unsaved.delete(lesson.name)
    return true
  } catch {
    unsaved.set(lesson.name, lesson)
    return false
  }
}

export function forgetLesson(name: string): void {
  if (!unsaved.delete(name)) localStorage.removeItem(KEY_PREFIX + name)
}

export function withOwnLessons(sources: Sources): Sources {
  const own = (name: string): PackedLesson | undefined => ownLessons().find((lesson) => lesson.name === name.toLowerCase())
  return {
    ...sources,
    async lessons() {
      const builtIn = await sources.lessons()
      const added = ownLessons().filter((lesson) => builtIn.every(({ name }) => name !== lesson.name))
      return [...builtIn.map((lesson) => own(lesson.name) ?? lesson), ...added]
    },
    lessonText: async (name) => own(name)?.text ?? sources.lessonText(name),
  }
}

/** Blocked storage or a damaged entry only means that the user must open their file again. */
function savedLessons(): PackedLesson[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? []
  return keys
    .filter((key) => key.startsWith(KEY_PREFIX))
    .map((key) => attempt(() => JSON.parse(localStorage.getItem(key) ?? '') as PackedLesson | null))
    .filter((lesson): lesson is PackedLesson => typeof lesson?.name === 'string' && typeof lesson.text === 'string')
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
