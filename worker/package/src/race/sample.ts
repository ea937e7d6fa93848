// Single runs that need no search: random schedules, and shorter forms of one that breaks something.
import { type Finding, Found, isFault, isTime, type Move, NoVerdict } from './model.ts'
import { choices } from './moves.ts'
import { randomSource } from './random.ts'
import type { Run } from './run.ts'
import type { Runner } from './runner.ts'

const SAMPLE_STEPS = 300
/** How often a sample takes a fault where it could. */
const FAULT_CHANCE = 0.15
/** The runs and steps that shortening may take. */
const SHRINK_RUNS = 400
const SHRINK_STEPS = 50_000

/** Takes the moves that `pick` gives, and checks every state. */
async function walk(run: Run, pick: (moves: Move[]) => Move | undefined): Promise<void> {
  for (;;) {
    const options = choices(run.world)
    await run.check(options)
    const move = pick(options.moves)
    if (!move) return
    await run.take(move)
  }
}

/**
 * Runs one random schedule. A depth-first search varies the ends of runs first, so by itself it would be
 * slow to find a race at the start of a long one.
 */
export function sample(runner: Runner, oneAtATime = false): Promise<void> {
  // The same search makes the same samples.
  const draw = randomSource(runner.runs)
  const pick = <Item>(items: Item[]) => items[Math.floor(draw() * items.length)]
  // Many races need one client to go a long way while another stands still.
  const switchChance = oneAtATime ? 0 : pick([1, 0.4, 0.15])!
  return runner.run(run => {
    const seen = new Set<string>()
    let client: number | undefined
    return walk(run, moves => {
      const key = runner.mode.merges ? run.world.key : String(seen.size)
      if (seen.has(key) || seen.add(key).size > SAMPLE_STEPS) return undefined
      const [faults, steps] = [moves.filter(isFault), moves.filter(move => !isFault(move))]
      if (faults.length > 0 && draw() < FAULT_CHANCE) {
        client = undefined
        return pick(faults)
      }
      const own = steps.filter(move => move.client === client)
      const move = pick(own.length > 0 && draw() >= switchChance ? own : steps)
      client = move?.client
      return move
    })
  })
}

/** Leaves out whole clients, then ever smaller stretches of the schedule, for as long as the same thing breaks. */
export async function shrink(runner: Runner, found: Finding): Promise<Finding> {
  // Whether clients only poll is known from the graph of states, and might not hold in another schedule.
  if (found.kind === 'endless' || found.kind === 'unsettled' || found.path.some(({ kind }) => kind === 'idle')) return found
  const [lastRun, lastStep] = [runner.runs + SHRINK_RUNS, runner.steps + SHRINK_STEPS]
  const cost = (path: Move[]) => path.length + path.filter(isFault).length / (path.length + 1)
  let best = found
  async function attempt(wanted: Move[]): Promise<boolean> {
    if (runner.runs > lastRun || runner.steps > lastStep || wanted.length === best.path.length) return false
    try {
      await runner.run(run => {
        const rest = [...wanted]
        return walk(run, moves => (run.path.length < best.path.length ? nextWanted(rest, moves) : undefined))
      })
    } catch (error) {
      if (error instanceof NoVerdict) return false
      if (!(error instanceof Found)) throw error
      if (error.finding.kind !== found.kind || cost(error.finding.path) >= cost(best.path)) return false
      best = error.finding
      return true
    }
    return false
  }
  for (let before = Infinity; cost(best.path) < before; ) {
    before = cost(best.path)
    for (const client of runner.scenario.clients.keys()) await attempt(best.path.filter(move => isTime(move) || move.client !== client))
    for (let length = Math.ceil(best.path.length / 2); length >= 1; length >>= 1) {
      for (let at = 0; at < best.path.length; ) if (!(await attempt(best.path.toSpliced(at, length)))) at += length
    }
  }
  return best
}

/** The first wanted move that is still possible, or its nearest like; after them, any step that leads to the end. */
function nextWanted(wanted: Move[], moves: Move[]): Move | undefined {
  for (let want; (want = wanted.shift()); ) {
    const { kind, client, index } = want
    const like = isTime(want) ? moves.filter(isTime) : moves.filter(move => move.kind === kind && move.client === client)
    if (like.length > 0) return like.reduce((a, b) => (Math.abs(b.index - index) < Math.abs(a.index - index) ? b : a))
  }
  return moves.find(move => !isFault(move))
}
