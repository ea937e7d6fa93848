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
  /** A graded file: the student, the result, why, the work as a link's data, and all that as a line of CSV. */
  type Row = string[]

  // These throw a list of problems for a lesson that has mistakes.
  export function describeLesson(file: Uint8Array): [title: Text, topic: Text, summary: Text]
  export function withoutSolution(lesson: string): string
  export function grade(lesson: string, fileName: string, file: Uint8Array, chinese: boolean): Row
  export function ungraded(fileName: string, reason: string): Row
  export function csvHeader(): string

  export default function init(source: { module_or_path: BufferSource | WebAssembly.Module }): Promise<unknown>
}
