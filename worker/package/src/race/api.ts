// The public types of `redstep/race`.

export interface RaceOptions<Redis, Result> {
  /** Makes an ioredis or node-redis client for `url`. It is called in every run: once for each client, and once for the rest. */
  connect: (url: string) => Redis | PromiseLike<Redis>
  /** Runs before each run, on an empty engine. It must also reset whatever else the clients share. */
  setup?: (redis: Redis) => unknown
  clients: readonly (ClientFunction<Redis, Result> | Client<Redis, Result>)[]
  /** Checked after every step. A property breaks if it returns `false` or throws. */
  always?: (redis: Redis) => unknown
  /** Checked when a run ends, with what each client returned. A client that crashed leaves `undefined`. */
  finally?: (redis: Redis, results: (Result | undefined)[]) => unknown
  explore?: Explore
  /** Decides `Math.random()` in clients, and Redis's random commands. The default is 1. */
  seed?: number
  /** The search gives up after this long. The default is 30. */
  seconds?: number
  /** `false` runs every schedule, even those that lead to a state that was already seen. */
  merge?: boolean
  /** Runs only this schedule, once. It is the `schedule` of an earlier verdict. */
  replay?: string
  /** The address of the Redstep page that links open. The default is the one in this package. */
  page?: string | URL
}

export type ClientFunction<Redis, Result> = (redis: Redis, tools: Tools) => Result | PromiseLike<Result>

export interface Client<Redis, Result> {
  run: ClientFunction<Redis, Result>
  name?: string
  /** It may still be blocked, subscribed or polling when a run ends, as a consumer's loop is. */
  daemon?: boolean
}

export interface Tools {
  /** Makes `work` a step of the schedule. Use it for anything but Redis that clients share. */
  step: <Value = void>(label: string, work?: () => Value | PromiseLike<Value>) => Promise<Value>
}

export interface Explore {
  /** How many clients may die, each between two steps. */
  crashes?: number
  /** Whether time may pass while a client is ready. */
  pauses?: boolean
  /** With `pauses`: the longest, in seconds, that a ready client waits for one step. */
  maxPause?: number
  /** How many connections may break. */
  drops?: number
  /** The seconds after which the clock stops. */
  horizon?: number
}

/** `String(verdict)` gives the schedule, the assumptions or the reason. */
export interface Verdict {
  outcome: 'safe' | 'broken' | 'unknown'
  /** How many times the clients were run. */
  runs: number
  /** What is broken, or why there is no verdict. */
  reason?: string
  /** What "safe" depends on. */
  assumptions: string[]
  /** Why "safe" may mean less than it seems to. */
  warnings: string[]
  /** For a finding: an address that opens it in the page. */
  link?: string
  /** For a finding: what `replay` takes. */
  schedule?: string
  /** For a finding: what the client or property threw, if it threw. */
  error?: unknown
  toString(): string
}
