// A finding as a saved run (docs/formats.md). The page cannot run JavaScript, so each client becomes a
// Lua program that sends what the client sent, in the same order and at the same times.
import { deflateSync } from 'node:zlib'
import { ReplyError } from '../api.ts'
import { packageFile } from '../package-file.ts'
import { commandName, type Finding } from './model.ts'
import type { Entry, World } from './world.ts'

const SUBSCRIPTION = /^[PS]?(UN)?SUBSCRIBE$/
const LUA_KEYWORDS = /^(and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|while|receive)$/

/** A lane of the page. A Lua program cannot go on while it is blocked, so a client that does gets a second. */
class Lane {
  readonly client: number
  readonly name: string
  readonly lines: string[] = []
  readonly #connections: string[] = []
  blockedOn: number | undefined
  hasCrashed = false

  constructor(client: number, name: string) {
    this.client = client
    this.name = name
  }

  /** Under RESP3 a subscriber may send any command, which in Lua takes a second connection. */
  numberOf(connection: number, subscribes: boolean): number {
    const key = `${connection} ${subscribes}`
    if (!this.#connections.includes(key)) this.#connections.push(key)
    return this.#connections.indexOf(key)
  }

  has(connection: number, subscribes: boolean): boolean {
    return this.#connections.includes(`${connection} ${subscribes}`)
  }

  add(code: string, site?: string): void {
    this.lines.push(site ? `${code}  -- ${site.replace(/[\r\n]/g, ' ')}` : code)
  }

  get program(): string {
    const connects = this.#connections.slice(1).map((_, index) => `${variable(index + 1)} = connect()`)
    return [...connects, ...this.lines].join('\n')
  }
}

class SavedRun {
  readonly lanes: Lane[]
  readonly actions: string[] = []
  readonly #world: World
  readonly #entries: Entry[]
  readonly #ownLanes = new Map<string, Lane>()

  constructor(world: World, entries: Entry[]) {
    this.#world = world
    this.#entries = entries
    this.lanes = world.racers.map((_, client) => new Lane(client, world.nameOf(client)))
    for (const [index, entry] of entries.entries()) this.#splitLane(entry, entries.slice(index + 1))
    for (const [index, entry] of entries.entries()) this.#add(entry, index)
  }

  /** Marks the step at which the JavaScript failed, and keeps alive the programs whose clients are. */
  finish(): void {
    const last = this.#entries.findLast(({ kind }) => !['wait', 'idle', 'stall'].includes(kind))
    const free = this.lanes.filter(({ blockedOn, hasCrashed }) => blockedOn === undefined && !hasCrashed)
    const marked = free.find(({ client }) => client === last?.client) ?? free[0]
    if (marked) this.#step(marked, 'record("broken")')
    for (const lane of this.lanes) {
      const { status, connections } = this.#world.clients[lane.client]!
      if (status === 'returned' && !lane.hasCrashed && !connections.some(({ open, hasSubscribed }) => open && hasSubscribed)) continue
      lane.add(`record("not run")  -- the schedule ends before this`)
    }
  }

  #splitLane({ kind, client, connection, reply }: Entry, later: Entry[]): void {
    if (kind !== 'send' || reply || this.#ownLanes.has(`${client} ${connection}`)) return
    const next = later.find(entry => entry.client === client && ['send', 'lose', 'drop', 'work', 'receive', 'timeout', 'hangup'].includes(entry.kind))
    if (!next || (next.connection === connection && next.kind !== 'work')) return
    const lane = new Lane(client, `${this.#world.nameOf(client)} #${connection + 1}`)
    this.#ownLanes.set(`${client} ${connection}`, lane)
    this.lanes.push(lane)
  }

  #add(entry: Entry, index: number): void {
    const { kind, client, connection, reply, words } = entry
    const lane = (kind !== 'work' && this.#ownLanes.get(`${client} ${connection}`)) || this.lanes[client]!
    const number = this.lanes.indexOf(lane)
    const isBlocked = lane.blockedOn === connection
    const wake = () => {
      this.actions.push(`step ${number}`)
      lane.blockedOn = undefined
    }
    if (kind === 'wait' || kind === 'idle' || kind === 'stall') {
      // The search leaves each timeout to a move of its own, as `tie` does.
      this.actions.push(`${this.lanes.some(({ blockedOn }) => blockedOn !== undefined) ? 'tie' : 'wait'} ${connection}`)
    } else if (kind === 'work') {
      this.#step(lane, `record("step", ${lua(latin1(entry.label!))})`, entry.site)
    } else if (kind === 'crash') {
      for (const [index, lane] of this.lanes.entries()) {
        if (lane.client !== client) continue
        lane.hasCrashed = true
        this.actions.push(`crash ${index}`)
      }
    } else if (kind === 'receive' && reply!.push) {
      if (lane.has(connection, true)) this.#step(lane, `${variable(lane.numberOf(connection, true))}:receive()`)
    } else if (kind === 'receive' || kind === 'timeout') {
      if (isBlocked) wake()
    } else if (kind === 'hangup' || kind === 'drop') {
      if (isBlocked || lane.has(connection, true)) this.actions.push(`cut ${number} ${lane.numberOf(connection, !isBlocked)}`)
      if (isBlocked) wake()
      else if (words && !lane.has(connection, true)) this.#send(lane, entry, 'lose-command')
    } else if (kind === 'send' || kind === 'lose' || (kind === 'handshake' && commandName({ words: words! }) === 'SELECT')) {
      if (isBlocked) wake()
      const isLast = !this.#entries.slice(index + 1).some(later => later.client === client && later.connection === connection && later.words)
      this.#send(lane, entry, kind === 'lose' && isLast ? 'lose-reply' : 'step')
    }
  }

  #send(lane: Lane, { words, site, reply, connection }: Entry, action: string): void {
    const name = commandName({ words: words! })
    const target = variable(lane.numberOf(connection, SUBSCRIPTION.test(name)))
    const method = name.toLowerCase()
    const args = words!.slice(1).map(lua)
    const isPlain = /^[a-z_]+$/.test(method) && !LUA_KEYWORDS.test(method)
    const call = isPlain ? `${target}:${method}(${args.join(', ')})` : `${target}[${lua(name)}](${[target, ...args].join(', ')})`
    const mayFail = action !== 'step' || !reply || reply.value instanceof ReplyError
    lane.add(mayFail ? `pcall(function() ${call} end)` : call, site)
    if (action === 'step' && !reply) lane.blockedOn = connection
    const number = this.lanes.indexOf(lane)
    this.actions.push(action === 'step' ? `step ${number}` : `turn ${number} 0 ${action}`)
  }

  #step(lane: Lane, code: string, site?: string): void {
    lane.add(code, site)
    this.actions.push(`step ${this.lanes.indexOf(lane)}`)
  }
}

export function linkTo(world: World, { reason }: Finding): string {
  const { seed, page } = world.rules.scenario
  const log = world.log!
  const run = new SavedRun(world, log.filter(({ client }) => client !== world.observer))
  run.finish()
  // An error in the setup changes nothing, and would stop the page.
  const setup = log
    .filter(({ client, words, reply }) => client === world.observer && words && reply && !(reply.value instanceof ReplyError))
    .filter(({ words }) => !/^(HELLO|AUTH|CLIENT|INFO|QUIT)$/i.test(words![0]!))
    .map(({ words }) => words!.map(quote).join(' '))
  const title = reason.split('\n')[0]!
  const lines = [
    ['redstep-run', 1],
    ['lesson', '', 0],
    ['tab', 'copy', 'findRace', 'Found by findRace', 'findRace 的发现'],
    ['seed', seed],
    ['setup', setup.join('\n')],
    ...run.lanes.map(({ name, program }) => ['client', name, 1, program]),
    ['always', `Nothing goes wrong (${title})`, `没有出错（${title}）`, 'return count("broken") == 0'],
  ].map(words => words.map(word => quote(latin1(String(word)))).join(' '))
  const text = [...lines, ...run.actions, `end ${run.actions.length} 0`].join('\n')
  const address = String(page ?? packageFile('site/redstep.html')).replace(/#.*/, '')
  return `${address}#/run/v1-${deflateSync(text).toString('base64url')}`
}

function variable(connection: number): string {
  return connection === 0 ? 'client' : `connection${connection + 1}`
}

function latin1(text: string): string {
  return Buffer.from(text).toString('latin1')
}

/** Bytes as a word of a console's line. */
function quote(bytes: string): string {
  if (/^[\w:.-]+$/.test(bytes)) return bytes
  return `"${bytes.replace(/[^ !#-[\]-~]/g, byte => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`
}

/** Bytes as a Lua string, which is text in the program: UTF-8 stays readable. */
function lua(bytes: string): string {
  const text = Buffer.from(bytes, 'latin1').toString()
  const isText = latin1(text) === bytes
  const escape = (character: string) => ({ '\n': '\\n', '"': '\\"', '\\': '\\\\' })[character] ?? `\\${String(character.charCodeAt(0)).padStart(3, '0')}`
  return `"${isText ? text.replace(/[^ !#-[\]-~\x80-\uffff]/g, escape) : bytes.replace(/[^ !#-[\]-~]/g, escape)}"`
}
