/** The teacher's page. It deals in files and downloads rather than runs, so it lives in the host. */

import { type Host, type Sources, createHost } from '../host/host.ts'
import { type Say, box, describe, element } from './dom.ts'
import { gradingSection, headerOf } from './grading.ts'
import { type Surroundings, lessonsSection } from './lessons.ts'
import { withOwnLessons } from './own-lessons.ts'
import { ToolWorker } from './tools.ts'

const ADDRESS = '#/teacher'

/** The host of a whole site: it has the teacher's page, and takes files that are dropped anywhere. */
export function createSiteHost(sources: Sources): Host {
  const host = createHost(withOwnLessons(sources))
  const tools = new ToolWorker(host)
  // Kept while the teacher looks at a lesson, so that a table of grades is still there afterwards.
  const pages = new Map<boolean, ReturnType<typeof teacherPage>>()
  const dropped: File[] = []
  let shown: ReturnType<typeof teacherPage> | undefined

  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false
  addEventListener('dragover', (event) => hasFiles(event) && event.preventDefault())
  addEventListener('drop', (event) => {
    if (!hasFiles(event) || event.defaultPrevented) return
    event.preventDefault()
    dropped.push(...(event.dataTransfer?.files ?? []))
    if (shown?.view.isConnected) void shown.take(dropped.splice(0))
    else location.hash = ADDRESS
  })

  return Object.assign(host, {
    showTeacherPage(parent: HTMLElement, chinese: boolean): void {
      shown = pages.get(chinese) ?? teacherPage(host, tools, (en, zh) => (chinese ? zh : en))
      pages.set(chinese, shown)
      parent.replaceChildren(shown.view)
      void shown.take(dropped.splice(0))
    },
  })
}

function teacherPage(host: Host, tools: ToolWorker, say: Say) {
  const course: Surroundings['course'] = async () =>
    (await host.lessons()).map((entry) => ({ entry, title: say(entry.title.en, entry.title.zh) }))
  const around = { host, tools, say, course }
  const grading = gradingSection(around)
  const lessons = lessonsSection(around, () => void grading.refresh())
  const failure = element('p', { className: 'callout bad', role: 'alert', hidden: true })

  async function take(files: File[]): Promise<void> {
    const isLesson = await Promise.all(files.map(async (file) => /\.toml(\.txt)?$/i.test(file.name) || /^\s*format\s*=/m.test(await headerOf(file))))
    const [lessonFiles, work] = [files.filter((_, at) => isLesson[at]), files.filter((_, at) => !isLesson[at])]
    failure.hidden = true
    try {
      await (lessonFiles.length ? lessons.take(lessonFiles) : lessons.refresh())
      if (work.length === 0) return
      grading.view.scrollIntoView()
      await grading.take(work)
    } catch (error) {
      const textContent = say(`The lessons could not be loaded. (${describe(error)})`, `课程加载失败。（${describe(error)}）`)
      Object.assign(failure, { textContent, hidden: false })
    }
  }

  const title = element('h1', { className: 'home-heading' }, say('For teachers', '教师工具'))
  return { view: box('teacher stack', title, failure, ...lessons.sections, grading.view), take }
}
