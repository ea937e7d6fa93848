// The states that a search has seen, and the questions that only their graph can answer.
import type { Move } from './model.ts'

export interface State {
  /** How it was first reached. */
  from?: { state: State; move: Move }
  /** Where its moves lead: all of them, and those that need no fault. */
  next: State[]
  fair: State[]
  /** A fair move from it lets time pass. */
  waits: boolean
  /** A run that comes here is not going round for ever: it has ended, or a bound has cut it. */
  isExit: boolean
  /** The time that may pass if its ready clients turn out only to poll. */
  idle: Move | 'cut' | undefined
  /** A client that has not returned and is no daemon. */
  unfinished: number | undefined
}

export function pathTo(state: State): Move[] {
  const path = []
  for (let { from } = state; from; from = from.state.from) path.push(from.move)
  return path.reverse()
}

/** The groups of states that fair moves go round in and never leave, by Tarjan's algorithm. */
export function traps(states: Iterable<State>): State[][] {
  const order = new Map<State, number>()
  const finished = new Set<State>()
  const open: State[] = []
  const found: State[][] = []
  for (const root of states) {
    if (order.has(root)) continue
    const stack: { state: State; at: number; lowest: number }[] = []
    const enter = (state: State) => {
      stack.push({ state, at: 0, lowest: order.size })
      order.set(state, order.size)
      open.push(state)
    }
    enter(root)
    for (let top; (top = stack.at(-1)); ) {
      const next = top.state.fair[top.at++]
      if (next) {
        if (!order.has(next)) enter(next)
        else if (!finished.has(next)) top.lowest = Math.min(top.lowest, order.get(next)!)
        continue
      }
      stack.pop()
      const parent = stack.at(-1)
      if (parent) parent.lowest = Math.min(parent.lowest, top.lowest)
      if (top.lowest < order.get(top.state)!) continue
      const group = open.splice(open.lastIndexOf(top.state))
      if (group.every(({ fair, isExit }) => !isExit && fair.every(state => !finished.has(state)))) found.push(group)
      for (const state of group) finished.add(state)
    }
  }
  return found
}

/** Whether at most `most` schedules start at `root`. With a cycle, they have no end. */
export function hasFewSchedules(root: State, states: number, most: number): boolean {
  let schedules = 0
  for (let depth = 0, layer = [root]; layer.length > 0; depth++) {
    schedules += layer.filter(({ next }) => next.length === 0).length
    layer = layer.flatMap(({ next }) => next)
    if (depth > states || schedules + layer.length > most) return false
  }
  return true
}
