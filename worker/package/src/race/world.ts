// An engine, with what is on its way to and from each client. It holds none of the clients' code, so it
// can be copied: a move leaves inputs for the clients, and their reactions may be real or remembered.
import type { Reply } from '../api.ts'
import type { Answer } from './answers.ts'
import type { Memory, Node } from './memory.ts'
import { type Command, commandName, type Effect, type Input, type Mode, type Move, NoVerdict, Restart, type Step } from './model.ts'
import type { Scenario } from './options.ts'
import { type Look, type Outcome, type Server, type ServerEvent, START_TIME } from './server.ts'

/** What all the worlds of one search have in common. */
export interface Rules {
  scenario: Scenario
  mode: Mode
  memory: Memory
  /** What the verdict must own up to. */
  noticed: Set<'seed' | 'horizon' | 'timers' | 'loops' | 'waits' | `${'always' | 'finally'} ${Answer}`>
  /** The clients that have sent a command or called `step`. */
  active: Set<number>
}

export interface Connection {
  client: number
  /** Its place among its client's connections, and its number in the engine. */
  index: number
  id: number
  /** Commands that are held at the engine's door, and what the client has yet to read. */
  outbox: readonly Command[]
  inbox: readonly ServerEvent[]
  open: boolean
  shakesHands: boolean
  blocked: boolean
  hasSubscribed: boolean
  /** The client has closed its end. */
  closing: boolean
  /** It is breaking: commands still arrive, but replies do not. */
  muted: boolean
  /** Its replies will be read in one piece. */
  gathers: boolean
}

/** More replies are to join those that wait to be read. */
export function isGathering({ gathers, outbox, blocked }: Connection): boolean {
  return gathers && outbox.length > 0 && !blocked
}

export interface Client {
  status: 'connected' | 'running' | 'returned' | 'crashed' | 'failed'
  connections: Connection[]
  /** In the order in which they fire. */
  timers: readonly { timer: number; due: number; holds: boolean }[]
  steps: readonly Step[]
  hasLostConnection: boolean
  readySince: number
}

/** A line of the schedule that is reported. */
export interface Entry extends Partial<Command> {
  kind: Move['kind'] | 'handshake' | 'setup'
  time: number
  client: number
  connection: number
  label?: string
  /** Missing for a command that blocks. */
  reply?: { value: Reply<Uint8Array>; push: boolean }
}

/** Libraries send these before anything else, and they concern only their own connection. */
const HANDSHAKE = /^(HELLO|AUTH|SELECT|READONLY)( |$)|^CLIENT (SETINFO|SETNAME|MAINT_NOTIFICATIONS) |^INFO$/i
/** A number in a command that is at most this far ahead may be a time that somebody waits for. */
const NEAR_FUTURE = 366 * 86_400_000

export class World {
  readonly rules: Rules
  server: Server
  now = START_TIME
  /** The observer comes last. */
  clients: Client[]
  /** Where each client stands in the memory. */
  nodes: Node[]
  inputs: Input[] = []
  crashes = 0
  drops = 0
  /** Whether a stall has ended at a time that was neither a deadline nor named in a command. */
  hasGuessedStall = false
  /** Future times that commands have named. */
  timestamps: readonly number[] = []
  /** The run has ended, and only keys are left to expire. */
  isOver = false
  log: Entry[] | undefined
  /** Stands for all the `step` calls so far. */
  shared = 0
  #look: Look | undefined

  constructor(rules: Rules, server: Server) {
    this.rules = rules
    this.server = server
    this.nodes = rules.memory.roots
    const client = { status: 'connected', timers: [], steps: [], hasLostConnection: false, readySince: this.now } as const
    this.clients = Array.from({ length: this.observer + 1 }, () => ({ ...client, connections: [] }))
  }

  /** The copy must be freed. */
  copy(): World {
    return Object.assign(new World(this.rules, this.server), this, {
      server: this.server.copy(),
      clients: this.clients.map(client => ({ ...client, connections: client.connections.map(connection => ({ ...connection })) })),
      inputs: [],
      log: undefined,
    })
  }

  free(): void {
    this.server.free()
  }

  get observer(): number {
    return this.rules.scenario.clients.length
  }

  /** The clients that take part in the schedule. */
  get racers(): Client[] {
    return this.clients.slice(0, -1)
  }

  /** Under stalls, code that reads the clock may do so long after its start or its reply. */
  get delaysReadings(): boolean {
    return this.rules.mode.timed && this.rules.scenario.explore.pauses
  }

  get startsAreSteps(): boolean {
    return this.rules.mode.staggered || this.delaysReadings
  }

  get look(): Look {
    return (this.#look ??= this.server.look(this.#openConnections().map(({ id }) => id)))
  }

  lookAt(connection: Connection): Look['connections'][number] {
    return this.look.connections[this.#openConnections().indexOf(connection)] ?? [null, false]
  }

  /** Unlike `lookAt`, this also knows the observer's connections. */
  isListening({ id, open, blocked, hasSubscribed }: Connection): boolean {
    return open && (blocked || (hasSubscribed && this.server.look([id]).connections[0]![1]))
  }

  /** Equal for two worlds only if the same things can happen in both. */
  get key(): string {
    const { mode, scenario } = this.rules
    const { pauses, maxPause, horizon } = scenario.explore
    const clients = this.racers.map(({ status, connections, timers, readySince }, client) => [
      status,
      this.nodes[client]!.id,
      connections.map(({ open, outbox, inbox, muted, gathers }) => [open, outbox.map(({ words }) => words), inbox.map(({ bytes }) => bytes), muted, gathers]),
      timers.map(({ timer, due }) => [timer, Math.max(0, due - this.now)]),
      pauses && maxPause < Infinity && this.now - readySince,
    ])
    const time = (mode.timed || horizon < Infinity) && [this.now, this.timestamps, this.hasGuessedStall]
    return JSON.stringify([this.look.fingerprint, clients, time, this.shared, this.crashes, this.drops, this.isOver])
  }

  start(client: number): void {
    this.clients[client]!.status = 'running'
    this.inputs.push({ kind: 'start', client })
  }

  /** Makes a move that is allowed. */
  take({ kind, client: number, index }: Move): void {
    const client = this.clients[number]!
    const connection = client.connections[index]!
    const note = (more?: Partial<Entry>) => this.log?.push({ ...more, kind, time: this.now, client: number, connection: index })
    if (kind === 'wait' || kind === 'idle' || kind === 'stall') {
      this.now += index
      this.timestamps = this.timestamps.filter(time => time >= this.now)
      note()
      return this.#deliver(this.server.advance(index))
    }
    client.readySince = this.now
    if (kind === 'send' || kind === 'work') this.rules.active.add(number)
    switch (kind) {
      case 'start':
        note()
        return this.start(number)
      case 'lose':
        this.drops++
        connection.muted = true
        return this.#send(connection)
      case 'send':
        return this.#send(connection)
      case 'gather':
        note()
        connection.gathers = true
        return this.#send(connection)
      case 'receive': {
        const events = connection.inbox.slice(0, connection.gathers ? Infinity : 1)
        for (const { kind, value } of events) if (kind !== 'closed') note({ reply: { value, push: kind === 'push' } })
        return this.#read(connection, events.length)
      }
      case 'timeout':
        note()
        return this.#deliver(this.server.timeOut(connection.id), connection)
      case 'hangup':
        note()
        return this.#hangUp(connection)
      case 'drop':
        note(connection.blocked ? {} : connection.outbox[0])
        if (!connection.muted) this.drops++
        return this.#break(connection)
      case 'wake':
        note()
        this.inputs.push({ kind: 'timer', client: number, timer: client.timers[0]!.timer })
        client.timers = client.timers.slice(1)
        return
      case 'work':
        note(client.steps.find(({ step }) => step === index))
        client.steps = client.steps.filter(({ step }) => step !== index)
        this.shared = this.rules.memory.numberOf(`${this.shared} ${number} ${this.nodes[number]!.id} ${index}`)
        return void this.inputs.push({ kind: 'work', client: number, step: index, shared: this.shared })
      case 'crash':
        note()
        this.crashes++
        return this.#end(client, 'crashed')
    }
  }

  /** Takes in what clients did, and runs whatever is no step: handshakes, and the observer's commands. */
  absorb(effects: Effect[]): void {
    for (const effect of effects) this.#absorb(effect)
    for (const client of new Set(effects.map(({ client }) => client))) {
      for (const connection of this.clients[client]!.connections) this.#runUnseen(connection)
    }
  }

  #absorb(effect: Effect): void {
    const client = this.clients[effect.client]!
    if (client.status === 'crashed' || client.status === 'failed') return
    switch (effect.kind) {
      case 'open': {
        const flags = { open: true, shakesHands: true, blocked: false, hasSubscribed: false, closing: false, muted: false, gathers: false }
        this.#look = undefined
        const id = this.server.connect()
        return void client.connections.push({ client: effect.client, index: effect.connection, id, outbox: [], inbox: [], ...flags })
      }
      case 'send': {
        const connection = client.connections[effect.connection]!
        if (connection.open) connection.outbox = [...connection.outbox, effect]
        return this.#noteTimestamps(effect)
      }
      case 'close':
        client.connections[effect.connection]!.closing = true
        return
      case 'set':
      case 'clear':
        client.timers = client.timers.filter(({ timer }) => timer !== effect.timer)
        if (effect.kind === 'clear') return
        client.timers = [...client.timers, { ...effect, due: this.now + effect.delay }].sort((a, b) => a.due - b.due)
        return
      case 'step':
        client.steps = [...client.steps, effect]
        return
      case 'return':
        client.status = 'returned'
        return
      case 'throw':
        // As in lessons, the error of a dropped connection ends its client as a crash does.
        if (effect.client !== this.observer) this.#end(client, effect.lostConnection && client.hasLostConnection ? 'crashed' : 'failed')
    }
  }

  #runUnseen(connection: Connection): void {
    const observes = connection.client === this.observer
    while (connection.open && !connection.blocked && connection.outbox.length > 0) {
      connection.shakesHands &&= HANDSHAKE.test(connection.outbox[0]!.words.slice(0, 3).join(' '))
      if (!connection.shakesHands && !observes) return
      this.#execute(connection, observes ? 'setup' : 'handshake')
      this.#read(connection, connection.inbox.length)
    }
    // Nobody could notice when such a connection closes.
    if (connection.open && connection.closing && !connection.blocked && !connection.hasSubscribed) this.#hangUp(connection)
  }

  #send(connection: Connection): void {
    // Nobody can see a transaction's commands before its EXEC, so they make one step unless a drop may cut them.
    const isWhole = this.drops >= this.rules.scenario.explore.drops && !connection.muted
    const wasRead = connection.inbox.length === 0
    for (let isQueuing = true; isQueuing; ) {
      const opens = commandName(connection.outbox[0]!) === 'MULTI'
      const reply = this.#execute(connection, connection.muted ? 'lose' : 'send')
      isQueuing = isWhole && connection.outbox.length > 0 && reply === (opens ? '+OK\r\n' : '+QUEUED\r\n')
    }
    if (connection.muted) return connection.outbox.length === 0 || connection.blocked ? this.#break(connection) : undefined
    if (connection.gathers ? !isGathering(connection) : wasRead) this.#readIfAlone(connection)
    this.#runUnseen(connection)
  }

  /** Runs the connection's next command, and returns its reply if it has one. */
  #execute(connection: Connection, kind: Entry['kind']): string | undefined {
    const command = connection.outbox[0]!
    connection.outbox = connection.outbox.slice(1)
    connection.blocked = true
    connection.hasSubscribed ||= /^([PS]?SUBSCRIBE|MONITOR|CLIENT)$/.test(commandName(command)) && !connection.shakesHands
    const outcome = this.server.execute(connection.id, command.words)
    const event = outcome.events.find(({ id, kind }) => id === connection.id && kind === 'reply')
    const reply = event && { value: event.value, push: false }
    this.log?.push({ ...command, kind, time: this.now, client: connection.client, connection: connection.index, reply })
    if (outcome.busy) throw new NoVerdict(`A script that ${this.nameOf(connection.client)} sent does not end`)
    // What the setup sees is the same in every run.
    const isSetUp = this.clients[this.observer]!.status === 'returned'
    this.#deliver(connection.shakesHands || !isSetUp ? { events: outcome.events } : outcome)
    return event?.bytes
  }

  nameOf(client: number): string {
    return this.rules.scenario.clients[client]?.name ?? 'the setup or a property'
  }

  #deliver({ events, timed, unmergeable, seeded }: Pick<Outcome, 'events'> & Partial<Outcome>, mover?: Connection): void {
    const { mode, noticed } = this.rules
    if (timed && !mode.timed) throw new Restart({ timed: true })
    if (unmergeable && mode.merges) throw new Restart({ merges: false }, "a command depends on statistics, a connection's number or a library's variables")
    if (seeded) noticed.add('seed')
    this.#look = undefined
    for (const event of events) {
      const connection = this.clients.flatMap(({ connections }) => connections).find(({ id }) => id === event.id)
      if (!connection?.open) continue
      if (event.kind === 'reply') connection.blocked = false
      if (event.kind === 'closed') Object.assign(connection, { open: false, blocked: false, outbox: [] })
      if (!connection.muted || event.kind === 'closed') connection.inbox = [...connection.inbox, event]
    }
    if (mover?.inbox.length === 1) this.#readIfAlone(mover)
  }

  /** A reply is read in the step that caused it, unless something else could reach its client first. */
  #readIfAlone(connection: Connection): void {
    const { connections, timers, steps } = this.clients[connection.client]!
    const isActive = (other: Connection) => other.inbox.length > 0 || (other.open && (other.outbox.length > 0 || other.blocked || other.hasSubscribed))
    const mayWake = timers.some(({ due }) => due <= this.now || this.rules.scenario.explore.pauses)
    if (this.delaysReadings || mayWake || steps.length > 0 || connections.some(other => other !== connection && isActive(other))) return
    this.#read(connection, connection.inbox.length)
  }

  #read(connection: Connection, count: number): void {
    const { client, index, shakesHands: handshake } = connection
    for (const { kind, bytes } of connection.inbox.slice(0, count)) {
      const last = this.inputs.at(-1)
      if (kind === 'closed') this.inputs.push({ kind, client, connection: index })
      else if (last?.kind === 'data' && last.client === client && last.connection === index && last.handshake === handshake) last.bytes += bytes
      else this.inputs.push({ kind: 'data', client, connection: index, bytes, handshake })
    }
    connection.inbox = connection.inbox.slice(count)
    connection.gathers = false
  }

  #break(connection: Connection): void {
    this.clients[connection.client]!.hasLostConnection = true
    connection.inbox = []
    this.#hangUp(connection)
  }

  #hangUp(connection: Connection): void {
    this.#disconnect(connection)
    connection.inbox = [...connection.inbox, { id: connection.id, kind: 'closed', bytes: '', value: null }]
    if (connection.inbox.length === 1) this.#read(connection, 1)
  }

  #disconnect(connection: Connection): void {
    if (!connection.open) return
    Object.assign(connection, { open: false, blocked: false, muted: false, outbox: [] })
    this.#deliver(this.server.disconnect(connection.id))
  }

  #end(client: Client, status: 'crashed' | 'failed'): void {
    for (const connection of client.connections) {
      this.#disconnect(connection)
      connection.inbox = []
    }
    Object.assign(client, { status, timers: [], steps: [] })
    this.inputs = this.inputs.filter(input => this.clients[input.client] !== client)
  }

  #noteTimestamps({ words }: Command): void {
    if (!this.delaysReadings) return
    const numbers = words.flatMap(word => word.match(/(?<!\d)(\d{13}|\d{10})(?!\d)/g) ?? [])
    const times = numbers.map(digits => Number(digits.padEnd(13, '0'))).filter(time => time > this.now && time < this.now + NEAR_FUTURE)
    this.timestamps = [...new Set([...this.timestamps, ...times])].sort((a, b) => a - b)
  }

  #openConnections(): Connection[] {
    return this.racers.flatMap(({ connections }) => connections).filter(({ open }) => open)
  }
}
