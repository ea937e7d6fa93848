import type { Argument, EngineOptions, Limits } from './api.ts'

const OPTIONS: (keyof EngineOptions)[] = ['seed', 'clock', 'startTime', 'worker', 'limits', 'wasm']
/** In the order in which worker/src/engine/host.rs reads them. */
const LIMITS: (keyof Limits)[] = ['dataBytes', 'valueBytes', 'replyBytes', 'luaBytes', 'scriptBudget', 'clients']

const MB = 2 ** 20
/** Each limit's default, and the most memory that a unit of it takes, with the copies that are made on its way. */
const MEMORY = {
  dataBytes: { usual: 256 * MB, weight: 2 },
  valueBytes: { usual: 64 * MB, weight: 3 },
  replyBytes: { usual: 128 * MB, weight: 4 },
  luaBytes: { usual: 256 * MB, weight: 2 },
  clients: { usual: 10_000, weight: 1024 },
}
/** WebAssembly addresses 4 GB, of which some goes to code, scripts and gaps. */
const MEMORY_BYTES = 3840 * MB
/** The last millisecond of the year 9999. */
const LATEST_START = 253_402_300_799_999

export interface Settings {
  realClock: boolean
  startTime: number | undefined
  /** The seed and the limits, as the engine takes them. */
  words: Argument[]
}

export function readOptions(options: EngineOptions): Settings {
  const { seed = 0, clock = 'virtual', limits = {} } = options
  rejectUnknown('option', options, OPTIONS)
  rejectUnknown('limit', limits, LIMITS)
  if (clock !== 'virtual' && clock !== 'real') {
    throw new TypeError(`clock must be 'virtual' or 'real', not ${String(clock)}`)
  }
  const words = LIMITS.map(name => (limits[name] === undefined ? '' : wholeNumber(name, limits[name])))
  checkMemory(limits)
  return { realClock: clock === 'real', startTime: readTime(options.startTime), words: [wholeNumber('seed', seed), ...words] }
}

export function rejectUnknown(kind: string, given: object, known: string[]): void {
  const unknown = Object.keys(given).find(name => !known.includes(name))
  if (unknown !== undefined) throw new TypeError(`There is no ${kind} '${unknown}'; there are ${known.join(', ')}`)
}

function wholeNumber(name: string, value: number | bigint): bigint {
  const whole = typeof value === 'bigint' || Number.isInteger(value)
  if (whole && value >= 0 && value < 2n ** 64n) return BigInt(value)
  throw new RangeError(`${name} must be a whole number from 0 to 2^64 - 1, not ${String(value)}`)
}

function readTime(given: number | Date | undefined): number | undefined {
  if (given === undefined) return undefined
  const time = given?.valueOf()
  if (Number.isInteger(time) && time >= 0 && time <= LATEST_START) return time
  throw new RangeError(`startTime must be a Date or whole Unix milliseconds, from 1970 to 9999, not ${String(given)}`)
}

function checkMemory(limits: Limits): void {
  const entries = Object.entries(MEMORY)
  const bytes = entries.reduce((sum, [name, { usual, weight }]) => sum + weight * Number(limits[name as keyof Limits] ?? usual), 0)
  if (bytes <= MEMORY_BYTES) return
  const sum = entries.map(([name, { weight }]) => `${weight} × ${name}`).join(' + ')
  throw new RangeError(
    `These limits could need ${Math.ceil(bytes / MB)} MB, and WebAssembly addresses only 4 GB: keep ${sum} within ${MEMORY_BYTES / MB} MB`,
  )
}
