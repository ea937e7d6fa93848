/** The elements that share an engine. One that names no group has a group to itself. */

import type { Engine, Progress } from 'wasm:page'
import type { App, Lesson } from './app.ts'
import { loadApp } from './load.ts'

/** A lesson's guide types in the first two consoles. */
const FIRST_CONSOLE_BESIDE_LESSON = 2

export interface Member extends Element {
  /** The lesson that it shows, if it is that kind of element. */
  readonly lesson?: Lesson
  /** The text that must have run before any later member does, if there is any. */
  readonly prerequisite?: string
  /** The engine is running its example, on this console. */
  showConsole?(running: Running, console: number): void
  /** The engine has started over. */
  forgetRun?(): void
  reportProgress(progress: Progress): void
  reportError(message: string): void
  showError(message: string): void
}

export interface Running {
  app: App
  engine: Engine
}

const named = new Map<string, Group>()

export class Group {
  readonly #name: string | undefined
  readonly #members = new Set<Member>()
  #running: Running | undefined
  #lesson: Lesson = {}
  #consoles = new Map<Member, number>()

  static join(member: Member, name: string | undefined): Group {
    const group = Group.#current(name) ?? new Group(name)
    if (name) named.set(name, group)
    group.#members.add(member)
    return group
  }

  /** What the examples of a group need to have run by the place where `element` stands. */
  static prerequisites(name: string | undefined, element: Element): string[] {
    const group = Group.#current(name)
    return group ? group.#before(element).flatMap((member) => member.prerequisite ?? []) : []
  }

  /** A group of that name on the page before does not count, though its members may not have left yet. */
  static #current(name: string | undefined): Group | undefined {
    const group = name ? named.get(name) : undefined
    return group && [...group.#members].some((member) => member.isConnected) ? group : undefined
  }

  private constructor(name: string | undefined) {
    this.#name = name
  }

  leave(member: Member): void {
    this.#members.delete(member)
    if (this.#members.size > 0) return
    this.#running?.engine.free()
    this.#running = undefined
    if (this.#name && named.get(this.#name) === this) named.delete(this.#name)
  }

  /**
   * The engine, unless `member` has left meanwhile. It starts with the group's lesson, wherever that stands,
   * so that reaching the lesson later costs the consoles nothing.
   */
  async start(member: Member): Promise<Running | undefined> {
    const app = await loadApp()
    if (!this.#members.has(member)) return undefined
    const isNew = !this.#running
    const wanted = [member, ...(isNew ? this.#members : [])].map(({ lesson }) => lesson).find((lesson) => lesson?.name ?? lesson?.src ?? lesson?.variant)
    this.#running ??= this.#newEngine(app)
    if (isNew || (wanted && JSON.stringify(wanted) !== JSON.stringify(this.#lesson))) {
      this.#lesson = wanted ?? {}
      this.reset()
    }
    return this.#running
  }

  /** Runs `text` as `member`'s example, after those before it that have not run yet. */
  run(member: Member, text: string): void {
    for (const earlier of this.#before(member)) {
      if (earlier.prerequisite !== undefined) this.#send(earlier, earlier.prerequisite, true)
    }
    this.#send(member, text, false)
  }

  reset(): void {
    this.#consoles = new Map()
    for (const member of this.#members) member.forgetRun?.()
    this.#running?.app.open(this.#running.engine, this.#lesson)
  }

  #send(member: Member, text: string, once: boolean): void {
    if (!this.#running) return
    const first = this.#lesson.name ?? this.#lesson.src ? FIRST_CONSOLE_BESIDE_LESSON : 0
    const console = this.#consoles.get(member) ?? first + this.#consoles.size
    this.#consoles.set(member, console)
    member.showConsole?.(this.#running, console)
    this.#running.engine.runExample(console, text, once, (message) => member.showError(message))
  }

  #before(element: Element): Member[] {
    const precedes = (a: Element, b: Element): boolean => Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING)
    return [...this.#members].filter((member) => precedes(member, element)).sort((a, b) => (precedes(a, b) ? -1 : 1))
  }

  #newEngine(app: App): Running {
    const engine = app.newEngine()
    engine.watch(
      (progress) => this.#members.forEach((member) => member.reportProgress(progress)),
      (message) => this.#members.forEach((member) => member.reportError(message)),
    )
    return { app, engine }
  }
}
