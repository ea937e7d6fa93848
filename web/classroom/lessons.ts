/** Opening lesson files, and saving a choice of lessons as one HTML file. */

import type { Host, LessonEntry } from '../host/host.ts'
import type { PackedLesson } from '../host/packed.ts'
import { withLessons } from '../offline/course-file.ts'
import { type Child, type Say, box, button, describe, element, filePicker, section } from './dom.ts'
import { forgetLesson, keepLesson, ownLessons } from './own-lessons.ts'
import { Refusal, type ToolWorker } from './tools.ts'

/** One byte more than the parser takes, so that it refuses a huge file without the page reading it all. */
const READ_BYTES = 1024 * 1024 + 1

export interface Surroundings {
  host: Host
  tools: ToolWorker
  say: Say
  /** Every lesson with its title in the page's language. */
  course: () => Promise<{ entry: LessonEntry; title: string }[]>
}

export function lessonsSection(around: Surroundings, changed: () => void) {
  const { say, tools } = around
  const reports = element('div', { className: 'stack', role: 'status' })
  const list = element('ul', { className: 'teacher-lessons' })
  const leftOut = new Set<string>()

  async function open(file: File): Promise<Child> {
    const title = element('strong', {}, file.name)
    try {
      const bytes = new Uint8Array(await file.slice(0, READ_BYTES).arrayBuffer())
      const [heading, topic, summary] = await tools.call('describeLesson', bytes)
      const name = file.name.replace(/(\.toml)?(\.txt)?$/i, '').toLowerCase() || 'lesson'
      const isKept = keepLesson({ name, title: heading, topic, summary, text: new TextDecoder().decode(bytes) })
      const outcome = isKept
        ? say(' has no mistakes. ', ' 没有错误。')
        : say(' has no mistakes, but the browser would not store it: it lasts until this tab closes. ', ' 没有错误，但浏览器无法保存它，关闭标签页后需要重新打开。')
      return box('callout good', '✓ ', title, outcome, element('a', { href: address(name) }, say('Run it', '运行这一课')))
    } catch (error) {
      const problems = error instanceof Refusal ? error.problems : [{ line: 0, column: 0, message: { en: describe(error), zh: describe(error) } }]
      const items = problems.map(({ line, column, message }) => {
        const place = line ? say(`Line ${line}, column ${column}: `, `第 ${line} 行，第 ${column} 列：`) : ''
        return element('li', {}, place + say(message.en, message.zh))
      })
      return box('callout bad', '✗ ', title, say(' was not opened.', ' 无法打开。'), element('ul', {}, ...items))
    }
  }

  async function take(files: File[]): Promise<void> {
    reports.replaceChildren(...(await Promise.all(files.map(open))))
    await refresh()
  }

  async function refresh(): Promise<void> {
    const own = ownLessons().map(({ name }) => name)
    const items = (await around.course()).map(({ entry: { name }, title }) => {
      const choice = element('input', { type: 'checkbox', checked: !leftOut.has(name), ariaLabel: title })
      choice.onchange = () => (choice.checked ? leftOut.delete(name) : leftOut.add(name))
      const remove = button(say('Remove', '移除'), () => (forgetLesson(name), refresh()), 'button small')
      const extras = own.includes(name) ? [box('chip info', say('your file', '你的文件')), remove] : []
      return element('li', { className: 'row' }, choice, element('a', { href: address(name) }, title), ...extras)
    })
    list.replaceChildren(...items)
    changed()
  }

  async function chooseAll(chosen: boolean): Promise<void> {
    leftOut.clear()
    if (!chosen) for (const { entry } of await around.course()) leftOut.add(entry.name)
    await refresh()
  }

  const outcome = element('span', { role: 'status' })
  async function save(): Promise<void> {
    try {
      const count = await saveCourse(around, leftOut)
      outcome.textContent = count
        ? say(`✓ Saved, with ${count} of the lessons.`, `✓ 已保存，包含 ${count} 节课。`)
        : say('Choose at least one lesson.', '请至少选择一节课。')
    } catch (error) {
      outcome.textContent = say(`✗ The file could not be made. (${describe(error)})`, `✗ 无法生成文件。（${describe(error)}）`)
    }
  }

  const sections = [
    section(
      say('1. Open your own lessons', '1. 打开你自己的课程'),
      say(
        'A lesson is one TOML file. Drop it anywhere on this site, or choose it here. It stays in this browser. To start one, build it in the sandbox and save it from Share.',
        '一节课就是一个 TOML 文件。把它拖到本站的任何位置，或者在这里选择，它会保存在这个浏览器里。想新写一课，可以先在沙盒里搭好，再从“分享”里保存。',
      ),
      filePicker(say('Open lesson files…', '打开课程文件…'), take),
      reports,
    ),
    section(
      say('2. Hand them out', '2. 分发给学生'),
      say(
        'Students get one HTML file that works from a USB stick, with no network. It holds the lessons that you tick, without their solutions.',
        '学生拿到的是一个 HTML 文件，放在 U 盘里、不联网也能用。里面只有你勾选的课程，不含答案。',
      ),
      list,
      box(
        'row',
        button(say('Save as one HTML file', '保存为单个 HTML 文件'), save, 'button primary'),
        button(say('All', '全选'), () => chooseAll(true)),
        button(say('None', '全不选'), () => chooseAll(false)),
        outcome,
      ),
    ),
  ]
  return { sections, take, refresh }
}

function address(name: string): string {
  return `#/lesson/${encodeURIComponent(name)}`
}

/** Gives the number of lessons saved. */
async function saveCourse({ host, tools, course }: Surroundings, leftOut: Set<string>): Promise<number> {
  const lessons: PackedLesson[] = []
  for (const { entry } of (await course()).filter(({ entry }) => !leftOut.has(entry.name))) {
    lessons.push({ ...entry, text: await tools.call('withoutSolution', (await host.lessonText(entry.name)) ?? '') })
  }
  if (lessons.length) host.download('redstep-course.html', await withLessons((await host.singleFile?.()) ?? '', lessons))
  return lessons.length
}
