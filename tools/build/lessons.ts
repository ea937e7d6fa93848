import { globSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parse } from 'smol-toml'
import { ROOT } from '../paths.ts'

/** The course as the site serves it: every lesson file, and the index that the home page lists. */
export function lessonFiles(): Record<string, string> {
  const lessons = globSync(join(ROOT, 'lessons/*.toml'))
    .sort()
    .map(path => ({ name: basename(path, '.toml'), text: readFileSync(path, 'utf8') }))
  const index = lessons
    .map(({ name, text }) => {
      const { order, title, summary, topic } = parse(text)
      return { name, order: Number(order ?? lessons.length), title, summary, topic }
    })
    .sort((a, b) => a.order - b.order)
  return {
    'lessons/index.json': JSON.stringify(index),
    ...Object.fromEntries(lessons.map(({ name, text }) => [`lessons/${name}.toml`, text])),
  }
}
