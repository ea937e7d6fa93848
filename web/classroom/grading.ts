/** The table of grades, and the ways in which work gets into it. */

import { type Course, type Say, box, button, element, filePicker, section } from './dom.ts'
import type { Gradebook, Submission } from './gradebook.ts'

export function gradingSection(gradebook: Gradebook, say: Say, download: (csv: string) => void) {
  const RESULTS: Record<string, [string, string]> = {
    passed: ['good', say('✓ passed', '✓ 通过')],
    failed: ['bad', say('✗ failed', '✗ 未通过')],
    undecided: ['warn', say('? undecided', '? 没有结论')],
    ungraded: ['info', say('– no mark', '– 未评分')],
    unreadable: ['warn', say('! unreadable', '! 无法读取')],
  }
  let course: Course = []
  /** Rows are kept and filled in, so that a list that the teacher has open stays open while grades arrive. */
  const rows = new Map<Submission, ReturnType<typeof newRow>>()

  function lessonChoice(owner: { chosen: string }, ariaLabel: string): HTMLSelectElement {
    const choice = element('select', { className: 'field', ariaLabel })
    choice.onchange = () => ((owner.chosen = choice.value), gradebook.regrade())
    return choice
  }

  function offerLessons(choice: HTMLSelectElement, chosen: string, otherwise: string): void {
    choice.replaceChildren(new Option(otherwise, ''), ...course.map(({ name, title }) => new Option(title, name, false, name === chosen)))
  }

  function newRow(submission: Submission) {
    const choice = lessonChoice(submission, say(`Lesson for ${submission.fileName}`, `${submission.fileName} 所属的课程`))
    const cells = Array.from({ length: 4 }, () => element('td', {}))
    const row = element('tr', {}, ...cells, element('td', {}, choice))
    let shown: [Submission['graded'], Course] | undefined

    function update(): void {
      const { graded, fileName } = submission
      if (shown && shown[0] === graded && shown[1] === course) return
      shown = [graded, course]
      const [student = '', result = '', detail, run = '', lesson = ''] = graded?.row ?? []
      const [tone, label] = RESULTS[result] ?? ['', '…']
      const file = run ? element('a', { href: `#/run/${encodeURIComponent(run)}`, target: '_blank' }, fileName) : fileName
      const contents = [student, box(`chip ${tone}`, label), detail ? say(detail.en, detail.zh) : '', file]
      cells.forEach((cell, index) => cell.replaceChildren(contents[index] ?? ''))
      offerLessons(choice, submission.chosen, submission.chosen ? say('Its own lesson', '它所属的课程') : lesson || '–')
    }
    return { row, update }
  }

  const lesson = lessonChoice(gradebook, say('Grade against', '评分依据'))
  const body = element('tbody', {})
  const headings = [say('Student', '学生'), say('Result', '结果'), say('Why', '说明'), say('File', '文件'), say('Lesson', '课程')]
  const table = element('table', {}, element('thead', {}, element('tr', {}, ...headings.map((text) => element('th', {}, text)))), body)
  const status = element('span', { role: 'status' })
  const skip = button(say('Skip this file', '跳过这个文件'), () => gradebook.skip())
  const save = button(say('Download CSV', '下载 CSV'), async () => download(await gradebook.csv(say('en', 'zh') as 'en' | 'zh')))
  const clear = button(say('Clear', '清空'), () => (gradebook.submissions.splice(0), gradebook.regrade()))
  const results = box('stack', element('div', { className: 'teacher-grades', tabIndex: 0 }, table), box('row', save, clear, skip, status))

  function summary(): string {
    const { submissions, isGrading, failure, repeats } = gradebook
    const count = (...results: string[]): number => submissions.filter(({ graded }) => graded && results.includes(graded.row[1])).length
    const [total, done, passed, unmarked] = [submissions.length, count(...Object.keys(RESULTS)), count('passed'), count('ungraded')]
    if (failure) return say(`✗ Grading stopped. (${failure})`, `✗ 评分中断。（${failure}）`)
    if (isGrading) return say(`Grading: ${done} of ${total} done…`, `正在评分：已完成 ${done}/${total}……`)
    return [
      say(`${passed} of ${total} passed.`, `${total} 份作业中有 ${passed} 份通过。`),
      unmarked ? say(`Without a mark: ${unmarked}.`, `${unmarked} 份未评分。`) : '',
      repeats ? say(`Already here, and counted once: ${repeats}.`, `${repeats} 份是重复的，只计一次。`) : '',
    ].join(' ')
  }

  function update(): void {
    const { submissions, isGrading, failure } = gradebook
    if (submissions.length === 0) body.replaceChildren()
    if (submissions.length === 0) rows.clear()
    for (const submission of submissions) {
      const shown = rows.get(submission) ?? newRow(submission)
      if (!rows.has(submission)) body.append(shown.row)
      rows.set(submission, shown)
      shown.update()
    }
    ;[results.hidden, save.disabled, skip.hidden] = [submissions.length === 0, isGrading || failure !== '', !isGrading]
    status.textContent = summary()
  }

  function showCourse(next: Course): void {
    course = next
    offerLessons(lesson, gradebook.chosen, say('Each file’s own lesson', '每份作业各自所属的课程'))
    update()
  }

  const pasted = element('textarea', { className: 'field mono', rows: 2, ariaLabel: say('Work sent as text', '以文字形式发来的作业'), spellcheck: false })
  pasted.placeholder = say('Or paste work that was sent as text', '也可以把以文字形式发来的作业粘贴到这里')
  for (const help of ['autocorrect', 'autocapitalize']) pasted.setAttribute(help, 'off')
  function takePasted(): void {
    if (pasted.value.trim()) void gradebook.add([new File([pasted.value], 'pasted')])
    pasted.value = ''
  }

  const view = section(
    say('3. Grade their work', '3. 批改作业'),
    say(
      'Students press “Save my work” under an exercise. Drop their files here. Each is replayed against your copy of its lesson, and nothing that it claims is trusted. A file’s name opens the work in it.',
      '学生在练习下方点击“保存作业”。把他们的文件拖到这里，每一份都会按你手里对应的那一课重新运行，文件自称的结果一概不算。点击文件名可以打开那份作业。',
    ),
    filePicker(say('Open students’ files…', '打开学生的作业…'), (files) => gradebook.add(files)),
    pasted,
    box('row', button(say('Grade this text', '批改这段文字'), takePasted)),
    element('label', { className: 'row' }, say('Grade against', '评分依据'), lesson),
    results,
  )
  gradebook.onChange = update
  update()
  return { view, showCourse }
}
