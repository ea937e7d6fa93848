/** The `redstep-worker` crate; the build resolves this name to wasm-bindgen's output. */
declare module 'wasm:worker' {
  /** Requests and messages are those of the `redstep-protocol` crate. */
  export class WorkerSession {
    static start(): WorkerSession
    handle(request: unknown): unknown
    hasWork(): boolean
    work(): unknown
  }

  type Text = { en: string; zh: string }
  /** Graded work. `run` is a link's data, and `csv` is the whole row as a line of CSV. */
  export type Row = [student: string, result: string, detail: Text, run: string, lesson: string, csv: Text]

  // These throw a list of problems for a lesson that has mistakes.
  export function describeLesson(file: Uint8Array): [title: Text, topic: Text, summary: Text, order?: number]
  /** Does all that `redstep check --claims` does. */
  export function checkLesson(lesson: string): void
  export function withoutSolution(lesson: string): string
  /** Without a lesson, readable work gets no mark. */
  export function grade(name: string, lesson: string | undefined, fileName: string, work: string): Row

  /** Each piece of work in a file. */
  export function splitWork(file: string): string[]
  /** For each piece of work, the name of the lesson that it was made for, or '' if that is none of these. */
  export function lessonsFor(names: string[], lessons: string[], works: string[]): string[]
  export function ungraded(fileName: string, work: string, en: string, zh: string): Row
  export function csvHeader(): string

  export default function init(source: { module_or_path: BufferSource | WebAssembly.Module }): Promise<unknown>
}
