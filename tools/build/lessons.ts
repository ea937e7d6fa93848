import { globSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parse } from 'smol-toml'
import { ROOT } from '../paths.ts'

/** The course in order: each lesson's file, and what the home page lists. */
export function readLessons() {
  const paths = globSync(join(ROOT, 'lessons/*.toml')).sort()
  return paths
    .map(path => {
      const text = readFileSync(path, 'utf8')
      const { order, title, summary, topic } = parse(text)
      return { name: basename(path, '.toml'), order: Number(order ?? paths.length), title, summary, topic, text }
    })
    .sort((a, b) => a.order - b.order)
}

/** The lessons that the page fetches. They end in `.txt`, since some hosts refuse `.toml`. */
export function lessonFiles(): Record<string, string> {
  return Object.fromEntries(readLessons().map(({ name, text }) => [`lessons/${name}.txt`, text]))
}

/** What has the same address in every release: the list of lessons, and their files for authors to link to. */
export function courseFiles(release: string): Record<string, string> {
  const lessons = readLessons()
  return {
    'lessons/index.json': JSON.stringify(lessons.map(lesson => ({ ...lesson, release, text: undefined }))),
    ...Object.fromEntries(lessons.map(({ name, text }) => [`lessons/${name}.toml`, text])),
  }
}
