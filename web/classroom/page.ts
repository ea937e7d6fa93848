/** The teacher's page. It deals in files and downloads rather than runs, so it lives in the host. */

import { type Host, type Sources, createHost } from '../host/host.ts'
import { type Say, box, describe, element } from './dom.ts'
import { Gradebook } from './gradebook.ts'
import { gradingSection } from './grading.ts'
import { lessonsSections } from './lessons.ts'
import { withOwnLessons } from './own-lessons.ts'
import { Shelf } from './shelf.ts'

const ADDRESS = '#/teacher'
/** A file says within this what it is. */
const HEADER_BYTES = 1024
const BACKUP_BYTES = 16 * 1024 * 1024

/** The host of a whole site: it has the teacher's page, and takes files that are dropped anywhere. */
export function createSiteHost(sources: Sources): Host {
  const host = createHost(withOwnLessons(sources))
  // These stay while the teacher looks at a lesson or switches language.
  const [shelf, gradebook] = [new Shelf(host), new Gradebook(host)]
  const dropped: File[] = []
  let shown: ReturnType<typeof teacherPage> | undefined

  async function takeDropped(files: File[]): Promise<void> {
    for (const file of files) {
      if (!/^\s*redstep-backup /.test(await headerOf(file))) dropped.push(file)
      else dispatchEvent(new CustomEvent('redstep-backup', { detail: await file.slice(0, BACKUP_BYTES).text() }))
    }
    if (dropped.length === 0) return
    if (shown?.view.isConnected) await shown.take(dropped.splice(0))
    else location.hash = ADDRESS
  }

  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false
  addEventListener('dragover', (event) => hasFiles(event) && event.preventDefault())
  addEventListener('drop', (event) => {
    if (!hasFiles(event) || event.defaultPrevented) return
    event.preventDefault()
    void takeDropped([...(event.dataTransfer?.files ?? [])])
  })
  // Another tab may open or remove a lesson.
  addEventListener('storage', ({ key }) => key?.includes(':own-lesson:') && shelf.onCourseChange())

  return Object.assign(host, {
    showTeacherPage(parent: HTMLElement, chinese: boolean): void {
      shown = teacherPage(host, shelf, gradebook, (en, zh) => (chinese ? zh : en))
      parent.replaceChildren(shown.view)
      shelf.onCourseChange()
      void shown.take(dropped.splice(0))
    },
  })
}

const headerOf = (file: File): Promise<string> => file.slice(0, HEADER_BYTES).text().catch(() => '')

function teacherPage(host: Host, shelf: Shelf, gradebook: Gradebook, say: Say) {
  const grading = gradingSection(gradebook, say, (csv) => host.download('grades.csv', csv))
  const lessons = lessonsSections(shelf, say)
  const failure = element('p', { className: 'callout bad', role: 'alert', hidden: true })

  function fail(error: unknown): void {
    const textContent = say(`The lessons could not be loaded. (${describe(error)})`, `课程加载失败。（${describe(error)}）`)
    Object.assign(failure, { textContent, hidden: false })
  }

  async function showCourse(): Promise<void> {
    const course = (await host.lessons()).map(({ name, title }) => ({ name, title: say(title.en, title.zh) }))
    failure.hidden = true
    lessons.showCourse(course)
    grading.showCourse(course)
  }

  shelf.onCourseChange = () => {
    showCourse().catch(fail)
    void gradebook.regrade()
  }

  async function take(files: File[]): Promise<void> {
    const isLesson = await Promise.all(files.map(async (file) => /\.toml(\.txt)?$/i.test(file.name) || /^\s*format\s*=/m.test(await headerOf(file))))
    const [lessonFiles, work] = [files.filter((_, at) => isLesson[at]), files.filter((_, at) => !isLesson[at])]
    if (lessonFiles.length) await shelf.open(lessonFiles)
    if (work.length === 0) return
    grading.view.scrollIntoView()
    await gradebook.add(work).catch(fail)
  }

  const title = element('h1', { className: 'home-heading' }, say('For teachers', '教师工具'))
  return { view: box('teacher stack', title, failure, ...lessons.sections, grading.view), take }
}
