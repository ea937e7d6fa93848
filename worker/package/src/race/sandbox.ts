// Gives code that runs as a client a clock, chance, timers and a network of its own. All other code
// in the process, such as the test runner's, gets the real ones.
import { AsyncLocalStorage, createHook } from 'node:async_hooks'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { Socket } from 'node:net'
import { performance as nodePerformance } from 'node:perf_hooks'
import { runInThisContext } from 'node:vm'
import { MEMORY_WRITES } from './address.ts'
import { replace } from './replace.ts'
import { noteRequest, outlastRequests } from './requests.ts'
import { START_TIME } from './server.ts'

export interface Sandboxed {
  /** Unix milliseconds. */
  now(): number
  random(): number
  connect(socket: Socket, args: unknown[]): void
  /** Node has made a timer, a request or a handle for it. */
  notice(type: string, resource: object): void
  /** It has written to a connection that the search does not hold. */
  wroteElsewhere(): void
  fail(error: unknown): void
}

type Method = (this: never, ...args: never[]) => unknown

/** A real process never reads 0, and caches take that for no time at all. */
const UPTIME_AT_START = 1000

export const context = new AsyncLocalStorage<Sandboxed>()

// A hook sees every timer, even one that is set through a reference taken before the search began.
const hook = createHook({
  init(id, type, _trigger, resource: object) {
    const client = type !== 'PROMISE' && type !== 'TickObject' && context.getStore()
    if (!client) return
    client.notice(type, resource)
    noteRequest(id, type, resource)
  },
})

let searches = 0
let undo: (() => void)[] = []

/** Searches may overlap, and the last to end puts everything back. */
export async function withSandbox<Value>(work: () => Promise<Value>): Promise<Value> {
  if (Object.hasOwn(setTimeout, 'clock') || '_isMockFunction' in setTimeout || 'isMock' in Date || !timersAreReal()) {
    throw new Error('findRace gives its clients a clock of its own, so it needs real timers: call useRealTimers() first')
  }
  if (searches++ === 0) install()
  try {
    return await work()
  } finally {
    if (searches === 1) await outlastRequests()
    if (--searches === 0) uninstall()
  }
}

/** The fake timers of `node:test` bear no mark, but Node makes nothing for them. */
function timersAreReal(): boolean {
  let made = 0
  const probe = createHook({ init: (_id, type) => void (made += Number(type === 'Timeout')) }).enable()
  clearTimeout(setTimeout(() => {}))
  clearInterval(setInterval(() => {}))
  probe.disable()
  return made >= 2
}

/** `inside` is what the method does for a client. It can call the real one. */
function patch(owner: object, name: string, inside: (client: Sandboxed, args: unknown[], real: () => unknown, self: unknown) => unknown): void {
  const apply = (method: Method, self: unknown, args: unknown[]) => {
    const client = context.getStore()
    const real = () => Reflect.apply(method, self, args) as unknown
    return client ? inside(client, args, real, self) : real()
  }
  undo.push(replace(owner, name, new Proxy(Reflect.get(owner, name) as Method, { apply })))
}

function install(): void {
  const elapsed = (client: Sandboxed) => client.now() - START_TIME + UPTIME_AT_START
  const RealDate = Date
  patch(Math, 'random', client => client.random())
  patch(Date, 'now', client => client.now())
  const construct = (_: unknown, args: unknown[], target: typeof Date) => {
    const client = args.length === 0 && context.getStore()
    return Reflect.construct(RealDate, client ? [client.now()] : args, target) as Date
  }
  const ClientDate = new Proxy(RealDate, { construct, apply: () => String(construct(RealDate, [], RealDate)) })
  undo.push(replace(globalThis, 'Date', ClientDate), replace(RealDate.prototype, 'constructor', ClientDate))
  for (const owner of new Set([performance, nodePerformance])) {
    patch(owner, 'now', (client, _, real) => (isCalledByNodeRedis() ? real() : elapsed(client)))
  }
  patch(process, 'uptime', client => elapsed(client) / 1000)
  patch(process.hrtime, 'bigint', client => BigInt(elapsed(client)) * 1_000_000n)
  patch(process, 'hrtime', (client, [since]) => {
    const [seconds, nanoseconds] = (since ?? [0, 0]) as [number, number]
    const time = elapsed(client) - seconds * 1000 - nanoseconds / 1e6
    return [Math.floor(time / 1000), (time % 1000) * 1e6]
  })
  patch(Socket.prototype, 'connect', (client, args, _, socket) => {
    client.connect(socket as Socket, args)
    return socket
  })
  // The search's own sockets have methods of their own, so these see only the others.
  for (const name of ['_write', '_writev']) {
    patch(Socket.prototype, name, (client, _, real, socket) => {
      if (socket !== process.stdout && socket !== process.stderr) client.wroteElsewhere()
      return real()
    })
  }
  const wroteInMemory = () => context.getStore()?.wroteElsewhere()
  subscribe(MEMORY_WRITES, wroteInMemory)
  undo.push(() => unsubscribe(MEMORY_WRITES, wroteInMemory))
  // Under Jest, `process` is a copy that Node tells nothing.
  patch(runInThisContext('process') as object, 'emit', (client, [event, error], real) => {
    if (event !== 'uncaughtException' && event !== 'unhandledRejection') return real()
    client.fail(error)
    return true
  })
  // A test runner's console has timers and messages of its own.
  for (const name of ['log', 'info', 'debug', 'warn', 'error']) patch(console, name, (_, __, real) => context.run(undefined as never, real))
  hook.enable()
}

function uninstall(): void {
  hook.disable()
  context.disable()
  for (const restore of undo.reverse()) restore()
  undo = []
}

/** node-redis times each of its commands. That decides nothing here, and must not count as reading the clock. */
function isCalledByNodeRedis(): boolean {
  const restore = [replace(Error, 'stackTraceLimit', 4), replace(Error, 'prepareStackTrace', (_: Error, sites: NodeJS.CallSite[]) => sites)]
  const sites = new Error().stack as unknown as NodeJS.CallSite[]
  for (const step of restore) step()
  // The frames are this function, the patch, its proxy and the caller.
  return /[\\/]@redis[\\/]client[\\/]/.test(sites[3]?.getFileName() ?? '')
}
