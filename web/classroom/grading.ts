/** Grading a class's files into a table and a CSV. */

import { box, button, describe, element, filePicker, section } from './dom.ts'
import type { Surroundings } from './lessons.ts'

/** A file's header is within this, and the grader reads no more than `READ_BYTES`. */
const HEADER_BYTES = 1024
const READ_BYTES = 16 * 1024 * 1024

export const headerOf = (file: File): Promise<string> => file.slice(0, HEADER_BYTES).text().catch(() => '')

export function gradingSection({ host, tools, say, course }: Surroundings) {
  const RESULTS: Record<string, [string, string]> = {
    passed: ['good', say('✓ passed', '✓ 通过')],
    failed: ['bad', say('✗ failed', '✗ 未通过')],
    undecided: ['warn', say('? undecided', '? 没有结论')],
    unreadable: ['warn', say('! unreadable', '! 无法读取')],
  }
  const files: File[] = []
  let csvRows: string[] = []
  let isChosen = false
  /** Stands for the latest round of grading; an earlier one stops when it sees another here. */
  let round: object | undefined

  const lesson = element('select', { className: 'field' })
  lesson.onchange = () => ((isChosen = true), gradeAll())
  const rows = element('tbody', {})
  const headings = [say('Student', '学生'), say('Result', '结果'), say('Why', '说明'), say('File', '文件')]
  const table = element('table', {}, element('thead', {}, element('tr', {}, ...headings.map((text) => element('th', {}, text)))), rows)
  const status = element('span', { role: 'status' })
  const skip = button(say('Skip this file', '跳过这个文件'), () => tools.stop(say('skipped', '已跳过')))
  const download = button(say('Download CSV', '下载 CSV'), async () => {
    // Excel reads a CSV as UTF-8 only after a byte-order mark.
    host.download('grades.csv', `\uFEFF${await tools.call('csvHeader')}${csvRows.join('')}`)
  })
  const clear = button(say('Clear', '清空'), () => (files.splice(0), gradeAll()))
  const results = box('stack', element('div', { className: 'teacher-grades', tabIndex: 0 }, table), box('row', download, clear, skip, status))
  results.hidden = true

  async function grade(text: string, file: File): Promise<string[]> {
    try {
      const bytes = new Uint8Array(await file.slice(0, READ_BYTES).arrayBuffer())
      return await tools.call('grade', text, file.name, bytes, say('en', 'zh') === 'zh')
    } catch (error) {
      return tools.call('ungraded', file.name, say(`Not graded: ${describe(error)}`, `未能评分：${describe(error)}`))
    }
  }

  async function gradeAll(): Promise<void> {
    const own = (round = {})
    csvRows = []
    rows.replaceChildren()
    results.hidden = files.length === 0
    ;[download.disabled, skip.hidden] = [true, false]
    try {
      const text = (await host.lessonText(lesson.value)) ?? ''
      let passed = 0
      for (const [index, file] of [...files].entries()) {
        status.textContent = say(`Grading ${index + 1} of ${files.length}…`, `正在评分：${index + 1}/${files.length}……`)
        const [student = '', result = '', detail = '', run = '', csv = ''] = await grade(text, file)
        if (round !== own) return
        const [tone, label] = RESULTS[result] ?? ['', result]
        const name = run ? element('a', { href: `#/run/${encodeURIComponent(run)}`, target: '_blank' }, file.name) : file.name
        rows.append(element('tr', {}, ...[student, box(`chip ${tone}`, label), detail, name].map((cell) => element('td', {}, cell))))
        csvRows.push(csv)
        if (result === 'passed') passed++
      }
      status.textContent = say(`${passed} of ${files.length} passed.`, `${files.length} 份作业中有 ${passed} 份通过。`)
    } catch (error) {
      status.textContent = say(`✗ Grading stopped. (${describe(error)})`, `✗ 评分中断。（${describe(error)}）`)
    }
    ;[download.disabled, skip.hidden] = [false, true]
  }

  /** The names in the files only suggest a lesson: every file is judged against the one that the teacher sees. */
  async function suggestLesson(): Promise<void> {
    const named = await Promise.all(files.map(async (file) => /^lesson (.*?)\r?$/m.exec(await headerOf(file))?.[1]))
    const votes = (name: string): number => named.filter((other) => other === name).length
    const [favourite] = [...lesson.options].map(({ value }) => value).sort((a, b) => votes(b) - votes(a))
    if (favourite !== undefined) lesson.value = favourite
  }

  async function refresh(): Promise<void> {
    const chosen = lesson.value
    lesson.replaceChildren(...(await course()).map(({ entry, title }) => new Option(title, entry.name, false, entry.name === chosen)))
  }

  async function take(more: File[]): Promise<void> {
    files.push(...more)
    await refresh()
    if (!isChosen) await suggestLesson()
    await gradeAll()
  }

  const view = section(
    say('3. Grade their work', '3. 批改作业'),
    say(
      'Students press “Save my work” under an exercise. Drop their files here. Each is replayed against your copy of the lesson, and nothing that it claims is trusted. A file’s name opens the work in it.',
      '学生在练习下方点击“保存作业”。把他们的文件拖到这里，每一份都会按你手里的课程重新运行，文件自称的结果一概不算。点击文件名可以打开那份作业。',
    ),
    filePicker(say('Open students’ files…', '打开学生的作业…'), take),
    element('label', { className: 'row' }, say('Grade against', '按这一课评分'), lesson),
    results,
  )
  return { view, take, refresh }
}
