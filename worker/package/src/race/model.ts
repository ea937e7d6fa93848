// What passes between the clients' code and the world in which it runs. Bytes are Latin-1 strings.

/** A client's code is told one thing at a time. The observer, which sets up and checks, is the last client. */
export type Input = { client: number } & (
  | { kind: 'connect' | 'start' }
  | { kind: 'data'; connection: number; bytes: string; handshake?: boolean }
  | { kind: 'closed'; connection: number }
  | { kind: 'timer'; timer: number }
  /** `shared` stands for all the `step` calls so far, in their order. */
  | { kind: 'work'; step: number; shared: number }
)

export type Effect = { client: number } & (
  | { kind: 'open' | 'close'; connection: number }
  | ({ kind: 'send'; connection: number } & Command)
  /** A timer `holds` the run open after its client has returned, as it would hold Node open. */
  | { kind: 'set'; timer: number; delay: number; holds: boolean }
  | { kind: 'clear'; timer: number }
  | ({ kind: 'step' } & Step)
  | { kind: 'return' }
  | { kind: 'throw'; lostConnection: boolean }
)

export interface Command {
  words: string[]
  /** The file and line that sent it. Only the run that is reported has these. */
  site?: string
}

export interface Step {
  step: number
  label: string
  site?: string
}

/** All that the code did after an input, until it was quiet again. */
export interface Reaction {
  effects: Effect[]
  readClock: boolean
}

/** One entry of a schedule. `index` is a connection, a step, or milliseconds. */
export interface Move {
  kind: (typeof MOVES)[number]
  client: number
  index: number
}

export const MOVES = [
  ...(['start', 'send', 'receive', 'timeout', 'hangup', 'wake', 'work'] as const),
  // A `send` whose reply is read in one piece with those of the commands behind it.
  'gather',
  // `drop` breaks a connection now; `lose` runs its next command and breaks it before the reply.
  ...(['crash', 'drop', 'lose'] as const),
  // Time passes: while nobody is ready, while those who are ready only poll, or in spite of them.
  ...(['wait', 'idle', 'stall'] as const),
] as const

export function isFault({ kind }: Move): boolean {
  return kind === 'crash' || kind === 'drop' || kind === 'lose' || kind === 'stall'
}

export function isTime({ kind }: Move): boolean {
  return kind === 'wait' || kind === 'idle' || kind === 'stall'
}

export function commandName({ words }: Command): string {
  return words[0]!.toUpperCase()
}

/** How a search tells states apart. It starts again when it finds that it must be more careful. */
export interface Mode {
  /** Schedules that lead to the same state are followed only once. */
  merges: boolean
  /** Something reads the clock or a time to live. */
  timed: boolean
  /** A client's start is a step. Until its first command it can touch only variables, so this matters only if it shares some. */
  staggered?: boolean
  /** Replies may arrive in one piece. That matters only to a client that acts on one while it awaits another. */
  gathers?: boolean
}

export class Restart extends Error {
  readonly change: Partial<Mode>

  /** `why` ends the sentence "No states were merged, because". */
  constructor(change: Partial<Mode>, why = '') {
    super(why)
    this.change = change
  }
}

/** The search cannot go on, for the reason in the message. */
export class NoVerdict extends Error {}

/** Code has used a file, which it may do only the first time. */
export class UsedFile extends NoVerdict {}

export interface Finding {
  /** The last two are found in the graph of states, and no single run shows them. */
  kind: 'always' | 'finally' | 'throw' | 'stuck' | 'endless' | 'unsettled'
  reason: string
  error?: unknown
  path: Move[]
}

export class Found extends Error {
  readonly finding: Finding

  constructor(finding: Finding) {
    super(finding.reason)
    this.finding = finding
  }
}
