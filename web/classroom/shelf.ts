/** The lesson files that a teacher has opened, and what came of each. It outlasts a change of language. */

import type { Problem } from '../../worker/host/classroom.ts'
import type { Host } from '../host/host.ts'
import { withLessons } from '../offline/course-file.ts'
import { describe } from './dom.ts'
import { type OwnLesson, forgetLesson, keepLesson, ownLessons } from './own-lessons.ts'
import { Refusal, ToolWorker } from './tools.ts'

/** One byte more than the parser takes, so that it refuses a huge file without the page reading it all. */
const READ_BYTES = 1024 * 1024 + 1

export interface Report {
  fileName: string
  /** Missing if the file could not be read as a lesson. */
  lesson?: OwnLesson
  check: 'running' | 'done' | 'stopped'
  problems: Problem[]
  /** Whether the lesson will outlast this tab. */
  isKept: boolean
  /** Another lesson from a file of this name, and whether this one took its place or stands beside it. */
  rival?: { lesson: OwnLesson; isReplaced: boolean }
}

export class Shelf {
  reports: Report[] = []
  /** The lessons that are not ticked for the hand-out. */
  readonly leftOut = new Set<string>()
  onReport = (): void => undefined
  onCourseChange = (): void => undefined

  readonly #host: Host
  readonly #tools: ToolWorker
  /** Checks may take long, so they have a worker to themselves. */
  readonly #checker: ToolWorker

  constructor(host: Host) {
    ;[this.#host, this.#tools, this.#checker] = [host, new ToolWorker(host), new ToolWorker(host)]
  }

  async open(files: File[]): Promise<void> {
    this.stopChecking()
    const reports: Report[] = (this.reports = [])
    for (const file of files) reports.push(await this.#read(file, reports))
    this.#changed()
    void this.#check(reports)
  }

  stopChecking(): void {
    for (const report of this.reports) if (report.check === 'running') report.check = 'stopped'
    this.#checker.stop('stopped')
    this.onReport()
  }

  remove(name: string): void {
    forgetLesson(name)
    this.reports = this.reports.filter(({ lesson }) => lesson?.name !== name)
    this.#changed()
  }

  /** Keeps both lessons where one replaced its rival, and the other way round. */
  reconsider(report: Report): void {
    const { lesson, rival } = report
    if (!lesson || !rival) return
    if (rival.isReplaced) keepLesson(rival.lesson)
    else forgetLesson(lesson.name)
    rival.isReplaced = !rival.isReplaced
    lesson.name = rival.isReplaced ? rival.lesson.name : unusedName(lesson.file ?? lesson.name)
    report.isKept = keepLesson(lesson)
    this.#changed()
  }

  /** Downloads the ticked lessons as one file, and gives their number. */
  async handOut(): Promise<number> {
    const lessons = []
    for (const entry of (await this.#host.lessons()).filter(({ name }) => !this.leftOut.has(name))) {
      const text = await this.#host.lessonText(entry.name).catch((cause: unknown) => {
        throw new Error(`${entry.name}: ${describe(cause)}`, { cause })
      })
      lessons.push({ ...entry, text: await this.#tools.call('withoutSolution', text ?? '') })
    }
    if (lessons.length) this.#host.download('redstep-course.html', await withLessons((await this.#host.singleFile?.()) ?? '', lessons))
    return lessons.length
  }

  #changed(): void {
    this.onReport()
    this.onCourseChange()
  }

  /** `together` are the files of the same drop, which never replace each other. */
  async #read(source: File, together: Report[]): Promise<Report> {
    try {
      const bytes = new Uint8Array(await source.slice(0, READ_BYTES).arrayBuffer())
      const [title, topic, summary, order] = await this.#tools.call('describeLesson', bytes)
      const file = source.name.replace(/(\.toml)?(\.txt)?$/i, '').toLowerCase() || 'lesson'
      const text = new TextDecoder().decode(bytes)
      const namesakes = ownLessons().filter((other) => other.name === file || other.file === file)
      const isEarlierVersion = (other: OwnLesson): boolean =>
        JSON.stringify(other.title) === JSON.stringify(title) && together.every(({ lesson }) => lesson?.name !== other.name)
      const replaced = namesakes.find((other) => other.text === text) ?? namesakes.find(isEarlierVersion)
      const lesson = { name: replaced?.name ?? unusedName(file), file, title, topic, summary, order, text }
      const other = replaced ?? namesakes[0]
      const rival = other && other.text !== text ? { lesson: other, isReplaced: other === replaced } : undefined
      return { fileName: source.name, lesson, check: 'running', problems: [], isKept: keepLesson(lesson), rival }
    } catch (error) {
      return { fileName: source.name, check: 'done', problems: problemsOf(error), isKept: false }
    }
  }

  async #check(reports: Report[]): Promise<void> {
    for (const report of reports) {
      if (!report.lesson || report.check !== 'running') continue
      const problems = await this.#checker.call('checkLesson', report.lesson.text).then(() => [], problemsOf)
      if (report.check === 'running') Object.assign(report, { check: 'done', problems })
      this.onReport()
    }
  }
}

function unusedName(file: string): string {
  const taken = ownLessons().map(({ name }) => name)
  let name = file
  for (let number = 2; taken.includes(name); number++) name = `${file}-${number}`
  return name
}

function problemsOf(error: unknown): Problem[] {
  return error instanceof Refusal ? error.problems : [{ line: 0, column: 0, message: { en: describe(error), zh: describe(error) } }]
}
