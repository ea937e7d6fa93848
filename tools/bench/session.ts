// The page's worker, driven as the page drives it: a step at scale, and going back.
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import type * as Glue from 'wasm:worker'
import { compile, moduleFiles } from '../build/wasm.ts'
import { median, printTable, rounded } from './measure.ts'

interface Message {
  Update: { changes: Record<string, unknown>[] }
}

const WINDOWS = ['Clients', 'Timeline', 'Keys', 'Monitor', { Console: 0 }]
const SAMPLES = 400

/** Each step writes a key that is on show, or rotates a list that is. */
function workload(keys: number, elements: number): string {
  return `format = 1
title = "Workload"
setup = '''
EVAL "for i = 1, ${keys} do redis.call('SET', 'key:' .. i, i) end" 0
EVAL "for i = 1, ${elements} do redis.call('RPUSH', 'a-list', i) end" 0
'''
[[variant]]
name = "main"
[[variant.client]]
name = "Worker"
count = 2
daemon = true
program = 'while true do client:incr("key:1") client:lmove("a-list", "a-list", "LEFT", "RIGHT") end'
[[always]]
name = "The list keeps its length"
holds = 'return redis.call("LLEN", "a-list") == ${elements}'`
}

/** A stand-in for the page. Messages are cloned both ways, as `postMessage` does. */
class Page {
  readonly #session: Glue.WorkerSession

  constructor(glue: typeof Glue, lesson: string) {
    this.#session = glue.WorkerSession.start()
    for (const pane of WINDOWS) this.send({ Watch: { pane, window: { count: 20 } } })
    this.send({ Open: { name: '', lesson, hold: false } })
  }

  /** Gives the milliseconds that the request and its background work took. */
  send(request: unknown): number {
    const start = performance.now()
    this.#take(this.#session.handle(structuredClone(request)))
    while (this.#session.hasWork()) this.#take(this.#session.work())
    return performance.now() - start
  }

  repeat(request: unknown, times: number): number[] {
    return Array.from({ length: times }, () => this.send(request))
  }

  #take(message: unknown): void {
    const refusal = (structuredClone(message) as Message).Update.changes.find(change => change.Refused)
    if (refusal) throw new Error(JSON.stringify(refusal))
  }
}

function reportSteps(glue: typeof Glue): void {
  const [small, large] = [new Page(glue, workload(3, 10)), new Page(glue, workload(100_000, 100_000))]
  large.repeat('Step', 10_000)
  const costs: [number[], number[]] = [[], []]
  // Taken in turns, so that both meet the same load on the machine.
  for (let round = 0; round < SAMPLES / 20; round++) {
    small.send('Reset')
    small.send({ Seed: round })
    costs[0].push(...small.repeat('Step', 20))
    costs[1].push(...large.repeat('Step', 20))
  }
  const [smallStep, largeStep] = costs.map(median) as [number, number]

  const busy = new Page(glue, workload(3, 10))
  busy.repeat('Step', 4990)
  const endless = busy.send({ Type: { console: 0, text: 'EVAL "while true do end" 0' } })
  busy.send('NextTimer')
  busy.send({ Type: { console: 1, text: 'SCRIPT KILL' } })
  busy.repeat('Step', 7)
  const back = busy.repeat('Back', SAMPLES)

  printTable('The session', ['Request', 'Milliseconds'], [
    ['A step with 3 keys, a list of 10 and at most 20 steps', rounded(smallStep)],
    ['A step with 100,000 keys, a list of 100,000 and 10,000 steps', `${rounded(largeStep)} (${rounded(largeStep / smallStep)}×)`],
    ['An endless script, until it counts as busy', rounded(endless)],
    [`Back from step 5,000 and past that script: median of ${SAMPLES}`, rounded(median(back))],
    ['The slowest of those', rounded(Math.max(...back))],
  ])
}

export async function reportSession(): Promise<void> {
  compile('worker', 'release')
  const files = moduleFiles('worker', 'release')
  const glue = (await import(pathToFileURL(files.glue).href)) as typeof Glue
  await glue.default({ module_or_path: readFileSync(files.wasm) })
  reportSteps(glue)
}
