import { performance } from 'node:perf_hooks'
import { Memory } from './memory.ts'
import { type Mode, NoVerdict } from './model.ts'
import type { Scenario } from './options.ts'
import { Run, type Setting, Spoiled } from './run.ts'
import { Servers } from './server.ts'

export class OutOfTime extends NoVerdict {}

/** Makes the runs of one call of `findRace`, and counts them. */
export class Runner implements Setting {
  readonly scenario: Scenario
  readonly servers = new Servers()
  readonly noticed: Setting['noticed'] = new Set()
  readonly active = new Set<number>()
  passed: Setting['passed']
  mode!: Mode
  memory!: Memory
  tokens!: Set<string>
  countedLaps!: Set<string>
  runs = 0
  steps = 0
  #deadline = Infinity

  constructor(scenario: Scenario) {
    this.scenario = scenario
  }

  /** Forgets what the clients did, and goes on in another mode. */
  startAfresh(mode: Mode): void {
    this.mode = mode
    this.memory = new Memory(this.scenario.clients.length + 1, mode)
    this.tokens = new Set()
    this.countedLaps = new Set()
  }

  allow(seconds: number): void {
    this.#deadline = performance.now() + seconds * 1000
  }

  tick(): void {
    this.steps++
    if (performance.now() <= this.#deadline) return
    throw new OutOfTime(`The search did not end in ${this.scenario.seconds} s. Try fewer clients or faults, or raise seconds`)
  }

  /** `drive` gets a run that has begun. It is called again if a probe spoils the run. */
  async run<Value>(drive: (run: Run) => Promise<Value>): Promise<Value> {
    for (;;) {
      const run = new Run(this, false)
      this.runs++
      try {
        await run.begin()
        return await drive(run)
      } catch (error) {
        if (!(error instanceof Spoiled)) throw error
      } finally {
        await run.close()
      }
    }
  }
}
