// One run of the real clients in a world, with the checks of each state that it reaches.
import { setImmediate } from 'node:timers'
import { inspect } from 'node:util'
import { Actor, isLostConnection, type Stage } from './actor.ts'
import { answerOf } from './answers.ts'
import { describe, type Edge, repeatedLap } from './memory.ts'
import { type Effect, type Finding, Found, type Input, type Move, NoVerdict, type Reaction, Restart, UsedFile } from './model.ts'
import { type Choices, take } from './moves.ts'
import type { Servers } from './server.ts'
import { Sites } from './sites.ts'
import { Tokens } from './tokens.ts'
import { type Rules, World } from './world.ts'

/** A loop that goes round this often with nothing changed is taken to be the same on every lap. */
export const PROBED_LAPS = 1000
/** Turns of the event loop in which a client must go quiet, and inputs within one step. */
const MOST_TURNS = 10_000

/** What all the runs of one search have in common. */
export interface Setting extends Rules {
  servers: Servers
  tokens: Set<string>
  /** The laps of loops that turned out to end or change. */
  countedLaps: Set<string>
  /** The first schedule that ran to its end and broke nothing. */
  passed: { path: Move[]; timed: boolean } | undefined
  /** Called before each step. It throws when time is up. */
  tick(): void
}

/** A probe has used the run up, and it must be made again. */
export class Spoiled extends Error {}

export class Run {
  readonly world: World
  readonly path: Move[] = []
  readonly #setting: Setting
  readonly #stage: Stage
  readonly #actors: Actor[]
  readonly #tokens: Tokens
  readonly #undo: (() => void)[] = []

  /** A run that is `reported` keeps a log, with the place that sent each command. */
  constructor(setting: Setting, reported: boolean) {
    const { servers, scenario } = setting
    this.#setting = setting
    this.world = new World(setting, servers.create(scenario.seed))
    this.#stage = { servers, seed: scenario.seed, now: this.world.now, effects: [], readClock: false, drew: false, working: 0 }
    const isDaemon = (client: number) => scenario.clients[client]?.daemon ?? true
    this.#actors = this.world.clients.map((_, client) => new Actor(client, this.world.nameOf(client), this.#stage, isDaemon(client)))
    this.#tokens = new Tokens(setting.tokens)
    if (!reported) return
    this.world.log = []
    for (const actor of this.#actors) actor.sites = new Sites(this.#undo)
  }

  /** Sets up, and runs each client up to its first step. */
  async begin(): Promise<void> {
    const { world } = this
    const { observer } = world
    world.inputs.push({ kind: 'connect', client: observer })
    await this.#settle()
    this.#rethrow(observer)
    const libraryTimers = countObserversTimers(world)
    world.start(observer)
    await this.#settle()
    for (let turns = 0; !this.#actors[observer]!.ending; turns++) {
      const timer = world.clients[observer]!.timers[0]
      if (!timer || turns > MOST_TURNS) throw new NoVerdict('connect or setup waits for something that never comes')
      world.take({ kind: 'wait', client: 0, index: Math.max(0, timer.due - world.now) })
      world.take({ kind: 'wake', client: observer, index: 0 })
      await this.#settle()
    }
    this.#rethrow(observer)
    if (world.clients[observer]!.connections.some(connection => world.isListening(connection))) {
      throw new NoVerdict('setup leaves a connection blocked or subscribed, which would never be served. Make that code a client with daemon: true')
    }
    // A timer that has fired, such as a library's ping, may have been set again.
    if (countObserversTimers(world) > libraryTimers) {
      throw new NoVerdict('setup leaves a timer running, which would never fire. Clear it, or make that code a client')
    }
    for (let client = 0; client < observer; client++) {
      world.inputs.push({ kind: 'connect', client })
      await this.#settle()
      this.#rethrow(client)
      world.clients[client]!.readySince = world.now
      if (!world.startsAreSteps) world.start(client)
      await this.#settle()
    }
    this.#checkClients()
  }

  async take(move: Move): Promise<void> {
    this.#setting.tick()
    this.path.push(move)
    take(this.world, move)
    await this.#settle()
    this.#checkClients()
  }

  /** Throws what is wrong with the state that the run has reached. */
  async check({ hasEnded, isCut }: Choices): Promise<void> {
    const { scenario, noticed } = this.#setting
    const { world } = this
    if (isCut) noticed.add('horizon')
    const broken = scenario.always && (await this.#breaks('always', scenario.always))
    // As in lessons, a property need not cope with keys that expire after the end.
    if (broken && !(world.isOver && 'error' in broken)) throw new Found(broken)
    if (!hasEnded || world.isOver) return
    for (const [client, { status, connections }] of world.racers.entries()) {
      if (status !== 'running') continue
      const name = world.nameOf(client)
      const waits = connections.find(connection => connection.blocked || world.lookAt(connection)[1])
      if (!waits) {
        throw new NoVerdict(`${name} waits for something that the search cannot see, which is neither Redis, a timer nor a step()`)
      }
      if (scenario.clients[client]!.daemon) continue
      const reason = `${name} is stuck for ever, ${waits.blocked ? 'in a blocking command' : 'waiting for a message'}`
      throw new Found({ kind: 'stuck', reason, path: this.path })
    }
    const unmet = await this.breaksFinally()
    if (unmet) throw new Found(unmet)
    this.#setting.passed ??= { path: [...this.path], timed: this.#setting.mode.timed }
  }

  async breaksFinally(): Promise<Finding | undefined> {
    const property = this.#setting.scenario.finally
    const results = this.#actors.slice(0, -1).map(({ ending }) => (ending && 'value' in ending ? ending.value : undefined))
    return property && this.#breaks('finally', redis => property(redis, results))
  }

  async close(): Promise<void> {
    for (const [client, actor] of this.#actors.entries()) {
      const { status, connections } = this.world.clients[client]!
      const isAnswered = connections.every(({ outbox, inbox, blocked }) => outbox.length + inbox.length === 0 && !blocked)
      actor.stop(status === 'returned' && isAnswered && actor.ending !== undefined)
    }
    for (const restore of this.#undo.reverse()) restore()
    this.world.free()
    await new Promise(setImmediate)
  }

  #rethrow(client: number): void {
    const { ending } = this.#actors[client]!
    if (ending && 'error' in ending) throw ending.error
  }

  #checkClients(): void {
    const client = this.world.racers.findIndex(({ status }) => status === 'failed')
    if (client < 0) return
    const { error } = this.#actors[client]!.ending as { error: unknown }
    throw new Found({ kind: 'throw', reason: `${this.world.nameOf(client)} threw ${summary(error)}`, error, path: this.path })
  }

  /** A property runs on a copy of the world, so that it can leave no trace. */
  async #breaks(kind: 'always' | 'finally', property: (redis: unknown) => unknown): Promise<Finding | undefined> {
    const world = this.world.copy()
    const observer = this.#actors[world.observer]!
    let wasEarly = false
    try {
      this.#stage.now = world.now
      observer.call(property)
      for (let turns = 0; ; turns++) {
        const { effects } = await this.#quiet()
        if (effects.some(({ client, kind }) => client !== world.observer || kind === 'open') || turns > MOST_TURNS) {
          throw new NoVerdict(`\`${kind}\` may only look, through the connection that it is given, and must end`)
        }
        world.absorb(this.#tokens.toEngine(effects))
        const input = world.inputs.shift() ?? (observer.ending && takePromptTimer(world, this.world))
        if (!input) break
        wasEarly ||= observer.ending !== undefined
        this.#tell(input)
      }
    } finally {
      world.free()
    }
    const { ending } = observer
    if (!ending) throw new NoVerdict(`\`${kind}\` waits for something other than a reply from Redis`)
    if ('error' in ending && isLostConnection(ending.error)) {
      throw new NoVerdict(`setup or a property closed the connection that \`${kind}\` needs. Leave that to findRace`)
    }
    if ('error' in ending) return { kind, reason: `\`${kind}\` threw ${summary(ending.error)}`, error: ending.error, path: this.path }
    if (ending.value === false) return { kind, reason: `\`${kind}\` returned false`, path: this.path }
    if (countObserversTimers(world) > countObserversTimers(this.world)) {
      throw new NoVerdict(`\`${kind}\` leaves a timer running, which would never fire. Make every check before it returns`)
    }
    this.#setting.noticed.add(`${kind} ${answerOf(ending.value, wasEarly)}`)
  }

  async #settle(): Promise<void> {
    const { world } = this
    const { memory, mode, scenario } = this.#setting
    for (let turns = 0, input; (input = world.inputs.shift()); turns++) {
      if (turns > MOST_TURNS) throw new NoVerdict(`${world.nameOf(input.client)} connects again and again, or never ends its setup`)
      const place = memory.placeOf(input)
      const node = world.nodes[place]!
      this.#stage.now = world.now
      this.#tell(input)
      const reaction = await this.#quiet()
      if (input.client !== world.observer && reaction.effects.some(({ client, kind }) => client === world.observer && kind === 'send')) {
        throw new NoVerdict(`${world.nameOf(input.client)} used the connection of setup, whose commands are no steps. Hand your code the client that it is called with`)
      }
      if (input.client === world.observer && (scenario.always ?? scenario.finally) && reaction.effects.some(turnsOnTracking)) {
        throw new NoVerdict('connect turns on client-side caching, so the properties would read stale values. Turn it on inside each client, with duplicate()')
      }
      if (mode.merges && reaction.effects.some(({ client }) => client !== input.client)) {
        throw new Restart({ merges: false, staggered: true }, 'one client wakes another without Redis')
      }
      if (mode.merges && this.#stage.working > 0) throw new Restart({ merges: false }, 'the work of a step() waits for something')
      if (!mode.gathers && this.#actsBetweenReplies(input, reaction)) throw new Restart({ gathers: true })
      let edge = memory.recall(node, input, world.now)
      if (edge) {
        this.#compare(input, reaction, edge.reaction)
      } else {
        edge = memory.learn(node, input, world.now, { ...reaction, effects: this.#tokens.toEngine(reaction.effects) })
        if (mode.merges && input.client !== world.observer) await this.#foldLoop(edge)
      }
      world.nodes = world.nodes.with(place, edge.to)
      world.absorb(edge.reaction.effects)
    }
  }

  #actsBetweenReplies(input: Input, { effects }: Reaction): boolean {
    if (input.kind !== 'data' || input.handshake || input.client === this.world.observer) return false
    const { outbox } = this.world.clients[input.client]!.connections[input.connection]!
    return outbox.length > 0 && effects.some(({ kind }) => kind === 'send' || kind === 'step')
  }

  #compare({ client }: Input, { effects, readClock }: Reaction, earlier: Reaction): void {
    const expected = describe(earlier.effects)
    const isSame = () => readClock === earlier.readClock && describe(this.#tokens.toEngine(effects)) === expected
    if (isSame()) return
    this.#tokens.learn(effects, earlier.effects)
    if (isSame()) return
    const name = this.world.nameOf(client)
    if (this.#setting.mode.merges) throw new Restart({ merges: false, staggered: true }, `${name} depends on something outside Redis and step()`)
    const [now, before] = [this.#tokens.toEngine(effects), earlier.effects]
    const first = Math.max(0, [...now, undefined].findIndex((effect, at) => describe(effect ? [effect] : []) !== describe(before.slice(at, at + 1))))
    throw new NoVerdict(
      `${name} behaved differently under the same schedule: once it ${deed(before[first])}, and once it ${deed(now[first])}. ` +
        'Reset in setup whatever outlives a run, such as a counter or a cache',
    )
  }

  /**
   * A client that polls has a longer history after each lap, so its states would never end. Once it has
   * made the same lap twice it is fed that lap many times more, and if it never varies, the laps become one.
   */
  async #foldLoop(edge: Edge): Promise<void> {
    const { countedLaps, noticed } = this.#setting
    const lap = repeatedLap(edge.to)
    // A loop is the same loop wherever its lap is taken to begin.
    const signature = lap?.map(({ signature }) => signature).sort().join()
    if (!lap || countedLaps.has(signature!)) return
    for (let count = 0; count < PROBED_LAPS; count++) {
      for (const { input, reaction } of lap) {
        this.#tell(input)
        const { effects, readClock } = await this.#quiet()
        if (!readClock && describe(this.#tokens.toEngine(effects)) === describe(reaction.effects)) continue
        countedLaps.add(signature!)
        throw new Spoiled()
      }
    }
    edge.to = lap[0]!.node
    noticed.add('loops')
    throw new Spoiled()
  }

  #tell(input: Input): void {
    const { connect, setup, clients } = this.#setting.scenario
    const actor = this.#actors[input.client]!
    if (input.kind === 'connect') actor.open(connect)
    else if (input.kind === 'start') actor.call(clients[input.client]?.run ?? (redis => setup?.(redis)))
    else actor.tell(input.kind === 'data' ? { ...input, bytes: this.#tokens.toClient(input.bytes) } : input)
  }

  /** Waits until no client has anything left to do by itself. */
  async #quiet(): Promise<Reaction> {
    const stage = this.#stage
    const { mode, noticed } = this.#setting
    for (let turns = 0, busy = 0; busy >= 0; turns++) {
      if (turns > MOST_TURNS) throw new NoVerdict(`${this.world.nameOf(busy)} never goes quiet: it calls setImmediate without end`)
      await new Promise(setImmediate)
      busy = this.#actors.findIndex(({ timers }) => timers.hasImmediates)
    }
    for (const actor of this.#actors) actor.flush()
    if (stage.unseen) throw new (stage.usedFile ? UsedFile : NoVerdict)(stage.unseen)
    const { effects, readClock } = stage
    if (stage.drew) noticed.add('seed')
    if (readClock && !mode.timed) throw new Restart({ timed: true })
    Object.assign(stage, { effects: [], readClock: false })
    return { effects, readClock }
  }
}

/** A timer of no delay that a property has set in its copy of the world. ioredis throws a callback's error from one. */
function takePromptTimer(copy: World, original: World): Input | undefined {
  const [observer, earlier] = [copy.clients[copy.observer]!, original.clients[copy.observer]!.timers]
  const prompt = observer.timers.find(timer => timer.due <= copy.now + 1 && !earlier.includes(timer))
  observer.timers = observer.timers.filter(timer => timer !== prompt)
  return prompt && { kind: 'timer', client: copy.observer, timer: prompt.timer }
}

function turnsOnTracking(effect: Effect): boolean {
  return effect.kind === 'send' && /^CLIENT TRACKING ON$/i.test(effect.words.slice(0, 3).join(' '))
}

/** The timers of `connect`, `setup` and the properties that would keep Node running. */
function countObserversTimers(world: World): number {
  return world.clients[world.observer]!.timers.filter(({ holds }) => holds).length
}

function summary(error: unknown): string {
  const { name, message } = Object(error) as Partial<Error>
  return typeof message === 'string' ? `${name}: ${message}` : inspect(error)
}

function deed(effect: Effect | undefined): string {
  if (effect?.kind === 'send') return `sent ${Buffer.from(effect.words.join(' ').slice(0, 120), 'latin1').toString()}`
  if (effect?.kind === 'set') return `set a timer of ${effect.delay} ms`
  const deeds = { open: 'connected', close: 'disconnected', clear: 'cleared a timer', step: 'called step()', return: 'returned', throw: 'threw' }
  return effect ? deeds[effect.kind] : 'did no more'
}
