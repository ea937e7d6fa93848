/** Opening lesson files, and saving a choice of lessons as one HTML file. */

import { type Child, type Course, type Say, box, button, describe, element, filePicker, section } from './dom.ts'
import { ownLessons } from './own-lessons.ts'
import type { Report, Shelf } from './shelf.ts'

export function lessonsSections(shelf: Shelf, say: Say) {
  const reports = element('div', { className: 'stack', role: 'status' })
  const list = element('ul', { className: 'teacher-lessons' })
  let course: Course = []

  function verdict({ lesson, check, problems }: Report): [tone: string, mark: string, words: string] {
    if (!lesson) return ['bad', '✗ ', say(' was not opened.', ' 无法打开。')]
    if (check === 'running') return ['info', '', say(' is open. Checking its pages, claims and exercise… ', ' 已打开，正在检查它的讲解页、断言和练习…… ')]
    if (check === 'stopped') return ['warn', '? ', say(' is open, but has not been checked. ', ' 已打开，但没有完成检查。')]
    if (problems.length) return ['bad', '✗ ', say(' is open, but has mistakes. ', ' 已打开，但有错误。')]
    return ['good', '✓ ', say(' has no mistakes. ', ' 没有错误。')]
  }

  function rivalry(report: Report): Child[] {
    const { lesson, rival } = report
    if (!lesson || !rival) return []
    const [words, action] = rival.isReplaced
      ? [say('It replaced the lesson that you had opened under this name.', '它替换了你之前打开的同名课程。'), say('Keep both', '两个都保留')]
      : [
          say(`Another lesson has this file name, so this one is called “${lesson.name}”.`, `已有另一节课使用这个文件名，所以这一课叫“${lesson.name}”。`),
          say('Replace the other', '替换另一个'),
        ]
    return [box('row', words, button(action, () => shelf.reconsider(report), 'button small'))]
  }

  function reportView(report: Report): Child {
    const { fileName, lesson, check, problems, isKept } = report
    const [tone, mark, words] = verdict(report)
    const view = box(`callout ${tone}`, mark, element('strong', {}, fileName), words)
    if (lesson) view.append(element('a', { href: address(lesson.name) }, say('Run it', '运行这一课')), ' ')
    if (check === 'running') view.append(button(say('Stop checking', '停止检查'), () => shelf.stopChecking(), 'button small'))
    const items = problems.map(({ line, column, message }) => {
      const place = line ? say(`Line ${line}, column ${column}: `, `第 ${line} 行，第 ${column} 列：`) : ''
      return element('li', {}, place + say(message.en, message.zh))
    })
    if (items.length) view.append(element('ul', {}, ...items))
    if (lesson && !isKept) view.append(box('row', say('The browser would not store it: it lasts until this tab closes.', '浏览器无法保存它，关闭标签页后需要重新打开。')))
    view.append(...rivalry(report))
    return view
  }

  function showCourse(next: Course): void {
    course = next
    const own = ownLessons().map(({ name }) => name)
    const items = course.map(({ name, title }) => {
      const choice = element('input', { type: 'checkbox', checked: !shelf.leftOut.has(name), ariaLabel: title })
      choice.onchange = () => (choice.checked ? shelf.leftOut.delete(name) : shelf.leftOut.add(name))
      const remove = button(say('Remove', '移除'), () => shelf.remove(name), 'button small')
      const extras = own.includes(name) ? [box('chip info', say(`your file: ${name}`, `你的文件：${name}`)), remove] : []
      return element('li', { className: 'row' }, choice, element('a', { href: address(name) }, title), ...extras)
    })
    list.replaceChildren(...items)
  }

  function chooseAll(chosen: boolean): void {
    shelf.leftOut.clear()
    if (!chosen) for (const { name } of course) shelf.leftOut.add(name)
    showCourse(course)
  }

  const outcome = element('span', { role: 'status' })
  async function save(): Promise<void> {
    try {
      const count = await shelf.handOut()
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
      filePicker(say('Open lesson files…', '打开课程文件…'), (files) => shelf.open(files)),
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
  shelf.onReport = () => reports.replaceChildren(...shelf.reports.map(reportView))
  shelf.onReport()
  return { sections, showCourse }
}

function address(name: string): string {
  return `#/lesson/${encodeURIComponent(name)}`
}
