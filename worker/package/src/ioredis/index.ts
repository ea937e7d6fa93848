// `redstep/ioredis`: the project's own ioredis, connected in memory. It is built as CommonJS only, like ioredis.
import type * as IORedis from 'ioredis'
import type { Argument, Engine } from '../api.ts'
import { RACE_ADDRESS } from '../race/address.ts'
import { soon } from '../soon.ts'
import { addressOf, engineAt, engines } from './engines.ts'
import { MemorySocket } from './socket.ts'

declare const jest: { requireActual(name: string): unknown } | undefined

/** ioredis-mock's first keys. */
type Data = Record<string, unknown>
type Options = IORedis.RedisOptions & { data?: Data }

/** The members of ioredis's client that are used here. Two of them are private in its declarations. */
declare class Client {
  constructor(...args: unknown[])
  options: Options
  status: string
  emit(event: string, argument: unknown): boolean
  parseOptions(...args: unknown[]): void
  setStatus(status: string, argument: unknown): void
}

// Where this module stands in for 'ioredis', that name leads back here. A path inside the package
// escapes an alias, and `requireActual` escapes `jest.mock`.
const real = (
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  typeof jest === 'object' ? jest.requireActual('ioredis/built/index.js') : require('ioredis/built/index.js')
) as typeof IORedis

class MemoryConnector extends real.AbstractConnector {
  readonly #address: string

  constructor(options: Options) {
    super(options.disconnectTimeout ?? 0)
    this.#address = addressOf(options)
  }

  connect(): Promise<never> {
    const socket = new MemorySocket()
    this.stream = socket as never
    // ioredis starts to listen when this promise settles, and the socket must connect after that.
    soon(() => soon(() => socket.open(engineAt(this.#address), this.#address)))
    return Promise.resolve(socket as never)
  }
}

class Redis extends (real.Redis as unknown as typeof Client) {
  static createClient(...args: unknown[]): Redis {
    return new Redis(...args)
  }

  override parseOptions(...args: unknown[]): void {
    super.parseOptions(...args)
    const { data, ...options } = this.options
    // findRace connects its clients in its own way.
    if (addressOf(options) === RACE_ADDRESS) return
    this.options = { ...options, Connector: MemoryConnector as never }
    // Here, unlike in the connector, a failure to load reaches the caller.
    const engine = engineAt(addressOf(options))
    if (data) store(engine, options.db ?? 0, data)
  }

  /** Jest fakes `process.nextTick` too, which would hold back 'ready' until the test moved its clock. */
  override setStatus(status: string, argument: unknown): void {
    if (!Reflect.has(Reflect.get(process, 'nextTick'), 'clock')) return super.setStatus(status, argument)
    this.status = status
    soon(() => this.emit(status, argument))
  }

  duplicate(override?: Options): Redis {
    return new Redis({ ...this.options, ...override })
  }
}

function store(engine: Engine, db: number, data: Data): void {
  const connection = engine.connect()
  const commands: [string, ...unknown[]][] = [['SELECT', db]]
  for (const [key, value] of Object.entries(data)) {
    commands.push(['DEL', key])
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) commands.push(['SET', key, value])
    else if (Array.isArray(value)) for (const item of value) commands.push(['RPUSH', key, item])
    else if (value instanceof Set) for (const member of value) commands.push(['SADD', key, member])
    else for (const [field, item] of value instanceof Map ? value : Object.entries(value)) commands.push(['HSET', key, field, item])
  }
  // A value that cannot be stored is an unhandled rejection, which fails the test.
  for (const [name, ...args] of commands) void connection.call(name, ...args.map(toArgument))
  connection.close()
}

/** As ioredis does with the arguments of a command. */
function toArgument(value: unknown): Argument {
  return typeof value === 'boolean' ? String(value) : ((value ?? '') as Argument)
}

/** The real one would connect to the network. */
class Cluster {
  constructor() {
    throw new Error('Redstep has no cluster. Connect with `new Redis()` in tests.')
  }
}

/** Takes what `new Redis()` takes. */
function getEngine(...args: unknown[]): Engine {
  const parsed = {} as Client
  ;(real.Redis.prototype as unknown as Client).parseOptions.apply(parsed, args)
  return engineAt(addressOf(parsed.options))
}

async function resetEngines(): Promise<void> {
  await Promise.all([...engines.values()].filter(engine => !engine.isClosed).map(engine => engine.reset()))
}

// As in ioredis, the module is the class itself, and its other exports are properties of it.
const exported = { ...real, default: Redis, Redis, Cluster, getEngine, resetEngines }
for (const [name, value] of Object.entries(exported)) Object.defineProperty(Redis, name, { value, enumerable: true, configurable: true })
module.exports = Redis
