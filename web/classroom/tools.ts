/** Calls to the worker's tools for teachers, one at a time. */

import type { Problem, ToolAnswer, Tools } from '../../worker/host/classroom.ts'
import type { Host, RunningWorker } from '../host/host.ts'

/** Far longer than the judge's own bound takes, so that only a wedged worker meets it. */
const PATIENCE_MS = 300_000

/** A lesson file has mistakes. */
export class Refusal extends Error {
  readonly problems: Problem[]

  constructor(problems: Problem[]) {
    super(problems[0]?.message.en)
    this.problems = problems
  }
}

export class ToolWorker {
  readonly #host: Host
  #worker: RunningWorker | undefined
  #settle: ((answer: ToolAnswer | { Failed: string }) => void) | undefined
  #queue: Promise<unknown> = Promise.resolve()

  constructor(host: Host) {
    this.#host = host
  }

  call<Name extends keyof Tools>(tool: Name, ...args: Parameters<Tools[Name]>): Promise<ReturnType<Tools[Name]>> {
    const result = this.#queue.then(() => this.#send(tool, args))
    this.#queue = result.catch(() => undefined)
    return result as Promise<ReturnType<Tools[Name]>>
  }

  /** Ends the call that is running. The next one gets a new worker. */
  stop(reason: string): void {
    this.#worker?.stop()
    this.#worker = undefined
    this.#settle?.({ Failed: reason })
  }

  async #send(tool: keyof Tools, args: unknown[]): Promise<unknown> {
    const timer = setTimeout(() => this.stop('timeout'), PATIENCE_MS)
    const answer = await new Promise<ToolAnswer | { Failed: string }>((resolve) => {
      this.#settle = resolve
      this.#worker ??= this.#host.startWorker(
        (message) => this.#settle?.(message as ToolAnswer),
        (error) => this.stop(String(error)),
      )
      this.#worker.post({ tool, args })
    })
    clearTimeout(timer)
    if ('result' in answer) return answer.result
    if ('problems' in answer) throw new Refusal(answer.problems)
    this.stop(answer.Failed)
    throw new Error(answer.Failed)
  }
}
