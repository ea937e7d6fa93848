/** Lesson files that the user has opened. They join the course, and one with a built-in lesson's name stands in for it. */

import type { Sources } from '../host/host.ts'
import type { PackedLesson } from '../host/packed.ts'

export interface OwnLesson extends PackedLesson {
  /** The name that its file gave it, which another lesson may have taken first. */
  file?: string
}

/** A hand-out has lessons of its own. `src/storage/scope.rs` has the layout of keys. */
let keyPrefix = 'redstep:1:own-lesson:'

/** What storage would not take lasts until the tab is closed. */
const unsaved = new Map<string, OwnLesson>()

export function ownLessons(): OwnLesson[] {
  const lessons = new Map([...savedLessons().map((lesson) => [lesson.name, lesson] as const), ...unsaved])
  return [...lessons.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
}

/** Says whether the lesson will outlast this tab. */
export function keepLesson(lesson: OwnLesson): boolean {
  try {
    localStorage.setItem(keyPrefix + lesson.name, JSON.stringify(lesson))
    unsaved.delete(lesson.name)
    return true
  } catch {
    unsaved.set(lesson.name, { ...lesson })
    return false
  }
}

export function forgetLesson(name: string): void {
  unsaved.delete(name)
  attempt(() => localStorage.removeItem(keyPrefix + name))
}

export function withOwnLessons(sources: Sources): Sources {
  if (sources.handout) keyPrefix = `redstep:1/${sources.handout}/0:own-lesson:`
  const own = (name: string): OwnLesson | undefined => ownLessons().find((lesson) => lesson.name === name.toLowerCase())
  return {
    ...sources,
    async lessons() {
      const builtIn = await sources.lessons()
      const added = ownLessons().filter((lesson) => builtIn.every(({ name }) => name !== lesson.name))
      const course = [...builtIn.map((lesson) => ({ ...lesson, ...own(lesson.name), order: own(lesson.name)?.order ?? lesson.order })), ...added]
      return course.sort((a, b) => (a.order ?? Number.MAX_VALUE) - (b.order ?? Number.MAX_VALUE))
    },
    lessonText: async (name) => own(name)?.text ?? sources.lessonText(name),
  }
}

/** Blocked storage or a damaged entry only means that the user must open their file again. */
function savedLessons(): OwnLesson[] {
  const read = (key: string): OwnLesson[] => {
    // An import may have stored it under another name than the one inside it.
    const lesson = { ...(JSON.parse(localStorage.getItem(key) ?? '') as OwnLesson), name: key.slice(keyPrefix.length) }
    const words = [lesson.title, lesson.topic, lesson.summary].flatMap((prose) => Object.values(prose ?? {}))
    return [lesson.text, ...words].every((text) => typeof text === 'string') ? [lesson] : []
  }
  const keys = attempt(() => Object.keys(localStorage)) ?? []
  return keys.filter((key) => key.startsWith(keyPrefix)).flatMap((key) => attempt(() => read(key)) ?? [])
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
