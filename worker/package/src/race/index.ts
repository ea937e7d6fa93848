// `redstep/race`: explores the schedules of async functions that use ioredis or node-redis.
import type { RaceOptions, Verdict } from './api.ts'
import { type Finding, Found, type Mode, type Move, NoVerdict, Restart, UsedFile } from './model.ts'
import { choices, idleMove } from './moves.ts'
import { readScenario, readSchedule } from './options.ts'
import { outlastRequests } from './requests.ts'
import { Run } from './run.ts'
import { OutOfTime, Runner } from './runner.ts'
import { sample, shrink } from './sample.ts'
import { withSandbox } from './sandbox.ts'
import { Search } from './search.ts'
import { broken, safe, unknown } from './verdict.ts'

export type * from './api.ts'

/** Random schedules after a proof, and how many of them run one client at a time. */
const SAMPLES = 30
const SERIAL_SAMPLES = 8
/** Up to this many schedules are all run, which also finds races on variables that clients share. */
const FEW_SCHEDULES = 400

/** Code may read a file once and keep what it found, as ioredis 5 does with its own version. */
const FILES_READ_ONCE = 3

/** Finds a schedule that breaks a property, or shows that none does. It rejects if the options, `connect` or `setup` fail. */
export async function findRace<Redis, Result>(options: RaceOptions<Redis, Result>): Promise<Verdict> {
  const scenario = readScenario(options as RaceOptions<unknown, unknown>)
  const schedule = options.replay === undefined ? undefined : readSchedule(options.replay)
  const runner = new Runner(scenario)
  return withSandbox(async () => {
    for (let files = 0; ; files++) {
      try {
        return await (schedule ? replay(runner, schedule.path, schedule.timed) : decide(runner))
      } catch (error) {
        if (!(error instanceof NoVerdict)) throw error
        if (!(error instanceof UsedFile) || files === FILES_READ_ONCE) return unknown(runner, error.message)
        await outlastRequests()
      }
    }
  })
}

async function decide(runner: Runner): Promise<Verdict> {
  runner.allow(runner.scenario.seconds)
  let mode: Mode = { merges: runner.scenario.merge, timed: false, staggered: !runner.scenario.merge }
  let whyUnmerged = ''
  let finding: Finding | undefined
  for (;;) {
    // Shortening needs no merging, and should not be stopped by what would stop a search.
    runner.startAfresh(finding ? { ...runner.mode, merges: false, gathers: true } : mode)
    try {
      if (!finding) return await prove(runner)
      finding = await shrink(runner, finding)
      runner.allow(Infinity)
      await checkReset(runner, finding)
      return await replay(runner, finding.path, mode.timed, finding)
    } catch (error) {
      if (error instanceof Found) {
        finding = error.finding
        runner.allow(runner.scenario.seconds)
      } else if (error instanceof Restart) {
        // The moves depend on the mode, so a schedule does not carry over.
        mode = { ...mode, ...error.change }
        whyUnmerged ||= error.message
        finding = undefined
      } else if (error instanceof OutOfTime && whyUnmerged) {
        throw new NoVerdict(`${error.message}. No states could be merged, because ${whyUnmerged}`)
      } else {
        throw error
      }
    }
  }
}

/** Throws `Found` unless it can give another verdict. */
async function prove(runner: Runner): Promise<Verdict> {
  const search = await complete(new Search(runner))
  if (runner.active.size === 0) {
    throw new NoVerdict('No client sent a command to the address that connect is given, or called step(), so there was nothing to order')
  }
  const { mode } = runner
  let ranEverySchedule = !mode.merges
  // What is left looks for shared variables and unseeded chance. The memory is kept, so a client that depends on either gives itself away.
  try {
    runner.mode = { ...mode, staggered: true }
    for (let count = 0; count < SAMPLES; count++) await sample(runner, count < SERIAL_SAMPLES)
    if (mode.merges && search.hasFewSchedules(FEW_SCHEDULES)) {
      runner.startAfresh({ ...mode, merges: false })
      await complete(new Search(runner, false))
      ranEverySchedule = true
    }
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error
  }
  runner.mode = mode
  for (const kind of ['always', 'finally'] as const) {
    if (!runner.noticed.has(`${kind} unclear`)) continue
    throw new NoVerdict(`\`${kind}\` returned 0, null, an error, a list with false or promises in it or the like, or returned before its replies came, which may hide that it broke. Await every check. Return true or false, or throw`)
  }
  return safe(runner, search.states, ranEverySchedule)
}

/** A tally that outlives its run would break every later one, the one that confirms a finding included. */
async function checkReset(runner: Runner, { reason }: Finding): Promise<void> {
  const { passed } = runner
  if (!passed || (await replay(runner, passed.path, passed.timed)).outcome !== 'broken') return
  throw new NoVerdict(`${reason}, but a schedule that passed before now fails too. Reset in setup whatever outlives a run`)
}

async function complete(search: Search): Promise<Search> {
  await search.explore()
  if (search.doubt) throw new NoVerdict(search.doubt)
  if (!search.sawEnd) throw new NoVerdict('No run ends before the horizon. Raise explore.horizon')
  return search
}

/** Runs one schedule, noting where each command came from. `expected` is what a search found with it. */
async function replay(runner: Runner, path: Move[], timed: boolean, expected?: Finding): Promise<Verdict> {
  const staggered = path.some(({ kind }) => kind === 'start')
  // Without stalls, the moves are the same whether or not the clock is read.
  runner.startAfresh({ merges: false, timed: timed || !runner.scenario.explore.pauses, staggered, gathers: true })
  runner.runs++
  const run = new Run(runner, true)
  try {
    await run.begin()
    for (const [index, move] of [...path, undefined].entries()) {
      const options = choices(run.world)
      await run.check(options)
      if (!move) break
      const isMove = (other: Move | 'cut' | undefined) => JSON.stringify(other) === JSON.stringify(move)
      if (![...options.moves, idleMove(run.world)].some(isMove)) {
        throw new NoVerdict(`Move ${index + 1} of the schedule cannot be made: the clients or the options are not those that gave it`)
      }
      await run.take(move)
    }
    if (expected?.kind === 'endless' || expected?.kind === 'unsettled') return broken(runner, run.world, expected, timed)
    if (!expected) return unknown(runner, 'This schedule breaks nothing. No other was tried')
    return unknown(runner, `${expected.reason}, but not when that schedule ran again. Reset in setup whatever outlives a run`)
  } catch (error) {
    if (error instanceof Found) return broken(runner, run.world, error.finding, timed)
    if (error instanceof Restart && !expected) return unknown(runner, 'The clients read the clock, which those that gave this schedule did not')
    throw error
  } finally {
    await run.close()
  }
}
