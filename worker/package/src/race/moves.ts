// The one list of what a world allows, for the search, its samples and replays.
import { isTime, type Move } from './model.ts'
import { START_TIME } from './server.ts'
import { type Client, isGathering, type World } from './world.ts'

/** Code that reads the clock compares it with numbers that cannot be seen from here, so one stall of a run guesses. */
export const GUESSED_STALLS = { '1 ms': 1, '100 ms': 100, '1 s': 1000, '10 s': 10_000, '1 min': 60_000, '1 h': 3_600_000, '1 day': 86_400_000 }
const FOR_EVER = 100 * 365 * 86_400_000

export interface Choices {
  moves: Move[]
  /** Nothing more can happen to any client, unless by a fault. */
  hasEnded: boolean
  /** Nothing can happen before the horizon. */
  isCut: boolean
}

export function choices(world: World): Choices {
  const steps = world.isOver ? [] : world.racers.flatMap((client, number) => stepsOf(world, client, number))
  const faults = world.isOver ? [] : world.racers.flatMap((client, number) => faultsOf(world, client, number))
  if (steps.length > 0) {
    const stalls = stallTimes(world, steps).map(time => timeMove('stall', world, time))
    return { moves: [...steps, ...faults, ...stalls], hasEnded: false, isCut: false }
  }
  const hasEnded = world.isOver || !timeWakesSomebody(world)
  const next = hasEnded ? world.look.deadline : nextDeadline(world)
  const waits = next < Infinity && next <= horizonOf(world) ? [timeMove('wait', world, next)] : []
  return { moves: [...waits, ...faults], hasEnded, isCut: !hasEnded && waits.length === 0 }
}

/** For a world whose ready clients only poll: the time that may pass meanwhile, if anything is due later. */
export function idleMove(world: World): Move | 'cut' | undefined {
  const next = nextDeadline(world)
  if (next < Infinity) return next <= horizonOf(world) ? timeMove('idle', world, next) : 'cut'
}

/** Makes a move, and keeps the accounts that decide which moves come later. */
export function take(world: World, move: Move): void {
  if (isTime(move)) {
    const isReady = world.racers.map((client, number) => stepsOf(world, client, number).length > 0)
    if (move.kind === 'wait' && !world.isOver) world.isOver = !timeWakesSomebody(world)
    if (move.kind === 'wait' && !world.isOver) world.rules.noticed.add('waits')
    if (move.kind === 'stall') world.hasGuessedStall ||= !knownTimes(world).includes(world.now + move.index)
    for (const [number, client] of world.racers.entries()) {
      // One that the move wakes is ready from its own deadline, which a bound on stalls never lets pass unseen.
      if (!isReady[number] || move.kind === 'idle') client.readySince = world.now + move.index
    }
  }
  world.take(move)
}

function stepsOf(world: World, { status, connections, timers, steps }: Client, client: number): Move[] {
  const moves: Move[] = []
  if (status === 'connected') moves.push({ kind: 'start', client, index: 0 })
  for (const connection of connections) {
    const { index, inbox, outbox, open, blocked, closing } = connection
    if (inbox.length > 0 && !isGathering(connection)) moves.push({ kind: 'receive', client, index })
    if (outbox.length > 0 && !blocked) moves.push({ kind: 'send', client, index })
    else if (open && closing) moves.push({ kind: 'hangup', client, index })
    const mayGather = outbox.length > 1 && inbox.length === 0 && !blocked && !connection.muted
    if (mayGather && world.rules.mode.gathers) moves.push({ kind: 'gather', client, index })
    if (blocked && (world.lookAt(connection)[0] ?? Infinity) <= world.now) moves.push({ kind: 'timeout', client, index })
  }
  if (timers.length > 0 && timers[0]!.due <= world.now) moves.push({ kind: 'wake', client, index: 0 })
  return [...moves, ...steps.map(({ step }): Move => ({ kind: 'work', client, index: step }))]
}

function faultsOf(world: World, state: Client, client: number): Move[] {
  const { crashes, drops } = world.rules.scenario.explore
  const { status, connections, timers, steps } = state
  const moves: Move[] = []
  const hasWork = steps.length > 0 || timers.some(({ holds }) => holds) || connections.some(({ outbox, blocked, open, hasSubscribed }) => outbox.length > 0 || blocked || (open && hasSubscribed))
  const isAlive = status === 'connected' || status === 'running' || (status === 'returned' && hasWork)
  if (world.crashes < crashes && isAlive) moves.push({ kind: 'crash', client, index: 0 })
  for (const connection of connections) {
    const { index, outbox, inbox, open, blocked, muted } = connection
    if (!open || (!muted && world.drops >= drops)) continue
    if (outbox.length > 0 || inbox.length > 0 || blocked || world.lookAt(connection)[1]) moves.push({ kind: 'drop', client, index })
    if (outbox.length > 0 && !blocked && !muted) moves.push({ kind: 'lose', client, index })
  }
  return moves
}

function timeMove(kind: Move['kind'], world: World, time: number): Move {
  return { kind, client: 0, index: time - world.now }
}

function horizonOf(world: World): number {
  return START_TIME + world.rules.scenario.explore.horizon
}

function deadlines(world: World): number[] {
  const timers = world.racers.flatMap(({ timers }) => timers.map(({ due }) => due))
  return [world.look.deadline, ...timers].filter(time => time > world.now && time < world.now + FOR_EVER)
}

function nextDeadline(world: World): number {
  return Math.min(...deadlines(world))
}

/** What matters of a stall is where it ends among the deadlines, those that the next command creates included. */
function knownTimes(world: World): number[] {
  return [...deadlines(world).flatMap(time => [time, time - 1]), ...world.timestamps.flatMap(time => [time + 1, time, time - 1])]
}

function stallTimes(world: World, steps: Move[]): number[] {
  const { pauses, maxPause } = world.rules.scenario.explore
  if (!pauses) return []
  let limit = horizonOf(world)
  // A bounded stall ends at the next deadline at the latest, where more clients may become ready; another can follow it.
  if (maxPause < Infinity) limit = Math.min(limit, nextDeadline(world), ...steps.map(({ client }) => world.clients[client]!.readySince + maxPause))
  const times = knownTimes(world)
  if (world.delaysReadings && !world.hasGuessedStall) times.push(...Object.values(GUESSED_STALLS).map(length => world.now + length))
  // Stalls at the bound add up, if there is a deadline for them to reach or a clock to read.
  if (maxPause < Infinity && (times.length > 0 || world.delaysReadings)) times.push(limit)
  return [...new Set(times)].filter(time => time > world.now && time <= limit)
}

function timeWakesSomebody(world: World): boolean {
  const { racers, rules } = world
  if (racers.some(({ status, timers }) => timers.some(({ holds }) => holds || status !== 'returned'))) return true
  const listeners = racers.flatMap(({ connections }) => connections).filter(({ open, blocked, hasSubscribed }) => open && (blocked || hasSubscribed))
  if (listeners.length > 0 && world.look.deadline < Infinity) {
    const future = world.server.copy()
    const { events } = future.advance(FOR_EVER)
    future.free()
    if (events.some(event => listeners.some(({ id }) => id === event.id))) return true
  }
  if (racers.some(({ timers }) => timers.length > 0)) rules.noticed.add('timers')
  return false
}
