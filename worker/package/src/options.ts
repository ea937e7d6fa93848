import type { Argument, EngineOptions, Limits } from './api.ts'

const OPTIONS: (keyof EngineOptions)[] = ['seed', 'clock', 'worker', 'limits', 'wasm']
/** In the order in which worker/src/engine/mod.rs reads them. */
const LIMITS: (keyof Limits)[] = ['dataBytes', 'valueBytes', 'replyBytes', 'luaBytes', 'scriptBudget', 'clients']

/** Checks the options, and returns the seed and the limits as the engine takes them. */
export function readOptions(options: EngineOptions): Argument[] {
  const { seed = 0, clock = 'virtual', limits = {} } = options
  rejectUnknown('option', options, OPTIONS)
  rejectUnknown('limit', limits, LIMITS)
  if (clock !== 'virtual' && clock !== 'real') {
    throw new TypeError(`clock must be 'virtual' or 'real', not ${String(clock)}`)
  }
  const settings = LIMITS.map(name => (limits[name] === undefined ? '' : wholeNumber(name, limits[name])))
  return [wholeNumber('seed', seed), ...settings]
}

function rejectUnknown(kind: string, given: object, known: string[]): void {
  const unknown = Object.keys(given).find(name => !known.includes(name))
  if (unknown !== undefined) throw new TypeError(`There is no ${kind} '${unknown}'; there are ${known.join(', ')}`)
}

function wholeNumber(name: string, value: number | bigint): bigint {
  const whole = typeof value === 'bigint' || Number.isInteger(value)
  if (whole && value >= 0 && value < 2n ** 64n) return BigInt(value)
  throw new RangeError(`${name} must be a whole number from 0 to 2^64 - 1, not ${String(value)}`)
}
