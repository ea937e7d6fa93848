/** A class's work and its grades. It has no words of its own, so it outlasts a change of language. */

import type { Row } from 'wasm:worker'
import type { Host } from '../host/host.ts'
import { describe } from './dom.ts'
import { ToolWorker } from './tools.ts'

/** The grader reads no more of a file than this. */
const READ_BYTES = 16 * 1024 * 1024

export interface Submission {
  fileName: string
  work: string
  /** The lesson that the teacher has chosen for it, or '' for its own. */
  chosen: string
  /** Its grade, and the name and text of the lesson that gave it. */
  graded?: { row: Row; name: string; lesson: string | undefined }
}

export class Gradebook {
  readonly submissions: Submission[] = []
  /** The lesson that the teacher has chosen for all work, or '' for each file's own. */
  chosen = ''
  /** Files of the last drop that were here already. */
  repeats = 0
  isGrading = false
  failure = ''
  onChange = (): void => undefined

  readonly #host: Host
  readonly #tools: ToolWorker
  /** Stands for the latest round of grading; an earlier one stops when it sees another here. */
  #round: object | undefined
  /** Calls to the judge that have yet to end. No other call may be skipped. */
  #judging = 0

  constructor(host: Host) {
    this.#host = host
    this.#tools = new ToolWorker(host)
  }

  async add(files: File[]): Promise<void> {
    this.repeats = 0
    for (const file of files) {
      // A folder, or a file that has gone, gets its row as unreadable.
      const text = await file.slice(0, READ_BYTES).text().catch(() => '')
      for (const work of await this.#tools.call('splitWork', text)) {
        if (this.submissions.some((other) => other.fileName === file.name && other.work === work)) this.repeats++
        else this.submissions.push({ fileName: file.name, work, chosen: '' })
      }
    }
    await this.regrade()
  }

  /** Grades whatever has no grade from its lesson as that now is. */
  async regrade(): Promise<void> {
    const round = (this.#round = {})
    ;[this.isGrading, this.failure] = [this.submissions.length > 0, '']
    this.onChange()
    try {
      for (const { submission, name, lesson } of await this.#outdated(round)) {
        const row = await this.#grade(submission, name, lesson)
        if (this.#round !== round) return
        submission.graded = { row, name, lesson }
        this.onChange()
      }
    } catch (error) {
      this.failure = describe(error)
    }
    if (this.#round !== round) return
    this.isGrading = false
    this.onChange()
  }

  /** Gives up on the file that is being graded. */
  skip(): void {
    if (this.#judging > 0) this.#tools.stop('skipped')
  }

  async csv(language: 'en' | 'zh'): Promise<string> {
    const rows = this.submissions.map(({ graded }) => graded?.row[5][language] ?? '')
    // Excel reads a CSV as UTF-8 only after a byte-order mark.
    return `\uFEFF${await this.#tools.call('csvHeader')}${rows.join('')}`
  }

  /** Takes away the grades that no longer stand, and says what to grade each against. */
  async #outdated(round: object) {
    const submissions = [...this.submissions]
    if (submissions.length === 0) return []
    const names = (await this.#host.lessons()).map(({ name }) => name)
    const lessons = await Promise.all(names.map(async (name) => (await this.#host.lessonText(name)) ?? ''))
    const own = await this.#tools.call('lessonsFor', names, lessons, submissions.map(({ work }) => work))
    if (this.#round !== round) return []
    const tasks = submissions.map((submission, index) => {
      const name = [submission.chosen, this.chosen].find((chosen) => names.includes(chosen)) ?? own[index] ?? ''
      return { submission, name, lesson: lessons[names.findIndex((other) => other.toLowerCase() === name.toLowerCase())] }
    })
    const outdated = tasks.filter(({ submission: { graded }, name, lesson }) => graded?.name !== name || graded.lesson !== lesson)
    for (const { submission } of outdated) delete submission.graded
    this.onChange()
    return outdated
  }

  async #grade({ fileName, work }: Submission, name: string, lesson: string | undefined): Promise<Row> {
    try {
      this.#judging++
      return await this.#tools.call('grade', name, lesson, fileName, work).finally(() => this.#judging--)
    } catch (error) {
      const reason = describe(error)
      if (reason === 'skipped') return this.#tools.call('ungraded', fileName, work, 'You skipped this file.', '你跳过了这个文件。')
      return this.#tools.call('ungraded', fileName, work, `Not graded: ${reason}`, `未能评分：${reason}`)
    }
  }
}
