// Looks for a schedule that breaks something. JavaScript cannot be copied, so the clients run again
// from the start for each branch; but a move that is known to lead to a seen state needs no run.
import { hasFewSchedules, pathTo, type State, traps } from './graph.ts'
import { Found, isFault, isTime, type Move } from './model.ts'
import { choices, idleMove, take } from './moves.ts'
import { PROBED_LAPS, type Run } from './run.ts'
import type { Runner } from './runner.ts'
import { sample } from './sample.ts'
import type { World } from './world.ts'

/** Steps in one run. */
export const MOST_STEPS = 10_000
/** Once there can be no proof, this many more steps are spent on finding a fault. */
const STEPS_WITHOUT_HOPE = 20_000

/** One run in this many is a random sample. */
const SAMPLE_EVERY = 6

interface Branch {
  state: State
  move: Move
  /** A copy of the state's world, which the last of its branches frees. */
  before?: { world: World; branches: number }
}

export class Search {
  /** Why the search proves nothing, even if it finds nothing. */
  doubt: string | undefined
  /** Whether any run came to its end. */
  sawEnd = false
  readonly #runner: Runner
  readonly #states = new Map<string | number, State>()
  #branches: Branch[] = []
  /** Faults wait until all else is tried, so schedules with fewer of them come first. */
  #faults: Branch[] = []
  readonly #samples: boolean
  #lastStep = Infinity

  constructor(runner: Runner, samples = true) {
    this.#runner = runner
    this.#samples = samples
  }

  get states(): number {
    return this.#states.size
  }

  hasFewSchedules(most: number): boolean {
    return hasFewSchedules(this.#states.values().next().value!, this.states, most)
  }

  /** Throws `Found`, or returns when there is nothing more to try. */
  async explore(): Promise<void> {
    await this.#runner.run(async run => void (await this.#arrive(run)))
    const judged = new Set<State>()
    do await this.#followBranches()
    while (!this.doubt && this.#runner.mode.merges && (await this.#judgeTraps(judged)))
  }

  async #followBranches(): Promise<void> {
    for (let count = 1; this.#runner.steps < this.#lastStep; count++) {
      if (this.#samples && count % SAMPLE_EVERY === 0) await sample(this.#runner)
      let current = this.#nextBranch()
      if (!current && this.#faults.length === 0) return
      if (!current) {
        ;[this.#branches, this.#faults] = [this.#faults.reverse(), []]
        continue
      }
      await this.#runner.run(async run => {
        // After a probe has spoiled a run, the next goes on from the same branch.
        for (const move of pathTo(current!.state)) await run.take(move)
        while (current) {
          await run.take(current.move)
          const state = await this.#arrive(run, current)
          current = this.#nextBranch(state)
        }
      })
    }
  }

  /** The next branch that may lead somewhere new; with `from`, only one of that state. */
  #nextBranch(from?: State): Branch | undefined {
    for (let branch; (branch = this.#branches.at(-1)) && (!from || branch.state === from); ) {
      this.#branches.pop()
      const { before, move } = branch
      const known = before && this.#predict(before.world, move)
      if (before && --before.branches === 0) before.world.free()
      if (!known) return branch
      link(branch, known)
    }
  }

  #predict(before: World, move: Move): State | undefined {
    this.#runner.tick()
    const world = before.copy()
    try {
      take(world, move)
      for (let input; (input = world.inputs.shift()); ) {
        const edge = world.rules.memory.recall(world.nodes[input.client]!, input, world.now)
        if (!edge) return undefined
        world.nodes = world.nodes.with(input.client, edge.to)
        world.absorb(edge.reaction.effects)
      }
      return this.#states.get(world.key)
    } finally {
      world.free()
    }
  }

  /** Notes where a run has come to. A state that is new is checked, and its moves become branches. */
  async #arrive(run: Run, branch?: Branch): Promise<State> {
    const { world } = run
    const { merges } = this.#runner.mode
    const key = merges ? world.key : this.states
    let state = this.#states.get(key)
    if (!state) {
      const options = choices(world)
      await run.check(options)
      this.sawEnd ||= options.hasEnded
      const unfinished = world.racers.findIndex(({ status }, client) => status === 'running' && !world.rules.scenario.clients[client]!.daemon)
      state = {
        from: branch && { state: branch.state, move: branch.move },
        ...{ next: [], fair: [], waits: false, isExit: options.hasEnded || options.isCut },
        idle: idleMove(world),
        unfinished: unfinished < 0 ? undefined : unfinished,
      }
      this.#states.set(key, state)
      if (run.path.length >= MOST_STEPS) this.#giveUp(run)
      else if (options.moves.length > 0) {
        const before = merges ? { world: world.copy(), branches: options.moves.length } : undefined
        for (const move of options.moves.reverse()) (isFault(move) ? this.#faults : this.#branches).push({ state, move, before })
      }
    }
    if (branch) link(branch, state)
    return state
  }

  #giveUp({ path, world }: Run): void {
    const name = world.nameOf(path.findLast(move => !isTime(move))?.client ?? 0)
    this.doubt ??=
      `A run had not ended after ${MOST_STEPS.toLocaleString('en')} steps, with ${name} still going. ` +
      'Bound its loop, or give explore.horizon if it sleeps between laps'
    this.#lastStep = Math.min(this.#lastStep, this.#runner.steps + STEPS_WITHOUT_HOPE)
  }

  /** Looks at the places where clients go round for ever. Returns whether that has made new branches. */
  async #judgeTraps(judged: Set<State>): Promise<boolean> {
    for (const trap of traps(this.#states.values())) {
      const [first] = trap as [State]
      if (judged.has(first)) continue
      // Clients that only poll do not hold the clock back.
      if (!trap.some(({ waits }) => waits) && trap.some(({ idle }) => idle)) {
        for (const state of trap) {
          if (state.idle === 'cut') this.#runner.noticed.add('horizon')
          if (typeof state.idle === 'object') this.#branches.push({ state, move: state.idle })
          else state.isExit = state.idle === 'cut'
        }
      } else if (first.unfinished !== undefined) {
        const name = this.#runner.scenario.clients[first.unfinished]!.name
        const reason = `${name} never ends: from here the clients go round in a circle, with no change in ${PROBED_LAPS.toLocaleString('en')} laps`
        throw new Found({ kind: 'endless', reason, path: pathTo(first) })
      } else {
        await this.#judgeDaemons(trap)
        for (const state of trap) judged.add(state)
      }
    }
    return this.#branches.length > 0
  }

  /** Only daemons are left, so the run counts as ended wherever it is in their circle. */
  async #judgeDaemons(trap: State[]): Promise<void> {
    this.sawEnd = true
    if (!this.#runner.scenario.finally) return
    const findings = []
    for (const state of trap) {
      findings.push(
        await this.#runner.run(async run => {
          for (const move of pathTo(state)) await run.take(move)
          return run.breaksFinally()
        }),
      )
    }
    if (findings.every(finding => finding)) throw new Found({ ...findings[0]!, kind: 'unsettled' })
    if (findings.some(finding => finding)) this.doubt ??= 'Daemons go round for ever, and `finally` holds at some points of their circle but not at others'
  }
}

function link({ state, move }: Branch, to: State): void {
  state.next.push(to)
  if (isFault(move)) return
  state.fair.push(to)
  state.waits ||= isTime(move)
}
