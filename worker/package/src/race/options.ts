import { rejectUnknown } from '../options.ts'
import type { Client, Explore, RaceOptions } from './api.ts'
import { type Move, MOVES } from './model.ts'

const OPTIONS = ['connect', 'setup', 'clients', 'always', 'finally', 'explore', 'seed', 'seconds', 'merge', 'replay', 'page']
const FAULTS: (keyof Explore)[] = ['crashes', 'pauses', 'maxPause', 'drops', 'horizon']

type Options = RaceOptions<unknown, unknown>

/** The options, checked and with their defaults. Times are milliseconds. */
export interface Scenario extends Pick<Options, 'connect' | 'setup' | 'always' | 'finally' | 'page'> {
  clients: Required<Client<unknown, unknown>>[]
  explore: Required<Explore>
  seed: number
  seconds: number
  merge: boolean
}

export function readScenario(options: Options): Scenario {
  if (typeof options !== 'object' || options === null) throw new TypeError('findRace needs an object with connect and clients')
  rejectUnknown('option', options, OPTIONS)
  const { connect, setup, always, clients, explore = {}, seed = 1, seconds = 30, merge = true, page } = options
  rejectUnknown('fault', explore, FAULTS)
  const { crashes = 0, pauses = false, maxPause = Infinity, drops = 0, horizon = Infinity } = explore

  check('connect', connect, 'a function', typeof connect === 'function')
  for (const name of ['setup', 'always', 'finally'] as const) {
    check(name, options[name], 'a function', options[name] === undefined || typeof options[name] === 'function')
  }
  check('clients', clients, 'a list of functions', Array.isArray(clients) && clients.length > 0)
  for (const [name, value] of Object.entries({ crashes, drops, seed })) {
    check(name, value, 'a whole number from 0 to 2^32 - 1', Number.isInteger(value) && value >= 0 && value < 2 ** 32)
  }
  for (const [name, value] of Object.entries({ maxPause, horizon, seconds })) {
    check(name, value, 'a number of seconds above 0', typeof value === 'number' && value > 0)
  }
  for (const [name, value] of Object.entries({ pauses, merge })) check(name, value, 'true or false', typeof value === 'boolean')
  if (maxPause < Infinity && !pauses) throw new TypeError('maxPause bounds stalls, so it needs pauses: true')

  return {
    ...{ connect, setup, always, finally: options.finally, seed, seconds, merge, page },
    clients: Array.from(clients, readClient),
    explore: { crashes, pauses, drops, maxPause: Math.round(maxPause * 1000), horizon: Math.round(horizon * 1000) },
  }
}

function readClient(given: Options['clients'][number], index: number): Scenario['clients'][number] {
  const client = typeof given === 'function' ? { run: given } : given
  check(`clients[${index}]`, given, 'a function, or an object with run', typeof client?.run === 'function')
  rejectUnknown('option of a client', client, ['run', 'name', 'daemon'])
  const { run, name = `Client ${index + 1}`, daemon = false } = client
  check(`clients[${index}].name`, name, 'some text', typeof name === 'string' && name.trim() !== '')
  check(`clients[${index}].daemon`, daemon, 'true or false', typeof daemon === 'boolean')
  return { run, name, daemon }
}

function check(name: string, value: unknown, expected: string, holds: boolean): void {
  if (!holds) throw new TypeError(`${name} must be ${expected}, not ${Array.isArray(value) ? `[${String(value)}]` : String(value)}`)
}

/** A schedule as text, such as `send0 send1.1 stall0.5000`. `timed` goes first if the search's mode had it. */
export function writeSchedule(path: Move[], timed: boolean): string {
  const words = path.map(({ kind, client, index }) => `${kind}${client}${index > 0 ? `.${index}` : ''}`)
  return [...(timed ? ['timed'] : []), ...words].join(' ')
}

export function readSchedule(text: string): { path: Move[]; timed: boolean } {
  check('replay', text, "an earlier verdict's schedule", typeof text === 'string')
  const words = text.match(/\S+/g) ?? ([] as string[])
  const timed = words[0] === 'timed'
  const path = words.slice(Number(timed)).map(word => {
    const [, name, client, index = 0] = /^([a-z]+)(\d+)(?:\.(\d+))?$/.exec(word) ?? []
    const kind = MOVES.find(kind => kind === name)
    if (!kind) throw new TypeError(`replay must be an earlier verdict's schedule, but it has '${word}'`)
    return { kind, client: Number(client), index: Number(index) }
  })
  return { path, timed }
}
