// The file and line that sent each command. A library may write a command long after it was asked
// to, so the place is noted where the command joins the library's queue.
import { relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { replace } from './replace.ts'
import { context } from './sandbox.ts'

const REDIS_LIBRARY = /[\\/]node_modules[\\/](ioredis[^\\/]*|@redis|standard-as-callback)[\\/]/

/** The nearest caller in the project's own code, or else in a library that is built on the Redis client. */
export function callSite(): string | undefined {
  const restore = replace(Error, 'stackTraceLimit', 60)
  // As text, since test runners apply their source maps to that.
  const { stack = '' } = new Error()
  restore()
  const frames = [...stack.matchAll(/^\s*at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm)]
    .map(([, file, line]) => ({ file: file!.startsWith('file:') ? fileURLToPath(file!) : file!, line }))
    // The first frame is in this module.
    .filter(({ file }, _, [own]) => file !== own!.file && !file.startsWith('node:') && !REDIS_LIBRARY.test(file))
  const frame = frames.find(({ file }) => !file.includes('node_modules')) ?? frames[0]
  return frame && `${relative(process.cwd(), frame.file)}:${frame.line}`
}

/** EVALSHA becomes EVAL where a script is new, and the subscriptions differ only in their first letter. */
function family(name: unknown): string {
  return String(name).toUpperCase().replace('SHA', '').replace(/^[PS](?=(UN)?SUBSCRIBE)/, '')
}

/** The commands that one client has asked for. */
export class Sites {
  readonly #waiting: { name: string; site: string }[] = []
  readonly #latest = new Map<string, string>()
  readonly #watched = new WeakSet<object>()
  readonly #undo: (() => void)[]

  /** It adds to `undo` what takes its patches away. */
  constructor(undo: (() => void)[]) {
    this.#undo = undo
  }

  /** Patches the library's class, so that connections that the client makes later are covered too. */
  watch(redis: unknown): void {
    const library = Object(redis) as { _getQueue?(): object; sendCommand?: unknown }
    if (library._getQueue) {
      const queue = library._getQueue()
      this.#wrap(queue, 'addCommand', words => [(words as unknown[])[0]])
      this.#wrap(queue, 'addBatch', commands => (commands as { args: unknown[] }[]).map(({ args }) => args[0]))
      for (const name of ['subscribe', 'unsubscribe']) this.#wrap(queue, name, () => [name])
    } else {
      this.#wrap(library, 'sendCommand', command => {
        // ioredis passes a command in again when it resends it.
        if (typeof command !== 'object' || command === null || this.#watched.has(command)) return []
        this.#watched.add(command)
        return [(command as { name?: string }).name]
      })
    }
  }

  /** A command that the library repeats by itself counts as sent from where it first was. */
  take(words: string[]): string | undefined {
    const name = family(words[0])
    const index = this.#waiting.findIndex(note => note.name === name)
    if (index >= 0) this.#latest.set(name, this.#waiting.splice(index, 1)[0]!.site)
    return this.#latest.get(name)
  }

  #wrap(instance: object, method: string, namesOf: (argument: unknown) => unknown[]): void {
    let owner: object | null = instance
    while (owner && !Object.hasOwn(owner, method)) owner = Object.getPrototypeOf(owner) as object | null
    if (!owner) return
    const client = context.getStore()
    const apply = (real: () => unknown, self: unknown, args: unknown[]) => {
      const site = context.getStore() === client ? callSite() : undefined
      if (site) this.#waiting.push(...namesOf(args[0]).map(name => ({ name: family(name), site })))
      return Reflect.apply(real, self, args) as unknown
    }
    this.#undo.push(replace(owner, method, new Proxy(Reflect.get(owner, method) as () => unknown, { apply })))
  }
}
