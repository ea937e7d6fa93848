// How the cost of an operation grows with the size of what it works on.
import type { Engine } from '../../worker/package/src/api.ts'
import { progress } from '../build/run.ts'
import { type Call, importRedstep } from './engines.ts'
import { fill, scattered } from './fill.ts'
import { type Operation, printTable, rate, rounded } from './measure.ts'

const SIZES = [10_000, 100_000, 1_000_000]

/** Fills an engine with `size` elements, and returns operations that keep it at that size. */
type Scenario = (call: Call, size: number, engine: Engine) => Promise<Record<string, Operation>>

const hasTen = (reply: unknown) => (reply as unknown[]).length === 10
const tenFrom = (index: number, size: number) => [0, 9].map(offset => `${scattered(index, size - 10) + offset}`)

const sortedSet: Scenario = async (call, size) => {
  await fill(call, ['ZADD', 'z'], size, n => [`${n}`, `m${n}`])
  return {
    ZRANK: async i => (await call('ZRANK', 'z', `m${scattered(i, size)}`)) === scattered(i, size),
    'ZRANGE of 10': async i => hasTen(await call('ZRANGE', 'z', ...tenFrom(i, size))),
    'ZRANGEBYSCORE of 10': async i => hasTen(await call('ZRANGEBYSCORE', 'z', ...tenFrom(i, size))),
    'ZADD that moves a member': async i => (await call('ZADD', 'z', `${(i % size) + 0.5}`, `m${scattered(i, size)}`)) === 0,
  }
}

const list: Scenario = async (call, size) => {
  await fill(call, ['RPUSH', 'l'], size, n => [`v${n}`])
  return {
    'RPUSH and LPOP': async () => (await call('RPUSH', 'l', 'v')) === size + 1 && (await call('LPOP', 'l')) !== null,
    'LRANGE of 10': async i => hasTen(await call('LRANGE', 'l', ...tenFrom(i, size))),
  }
}

/** One key is due every millisecond. */
const expiries: Scenario = async (call, size, engine) => {
  for (let n = 1; n <= size; n++) await call('SET', `k${n}`, 'v', 'PX', `${n}`)
  await engine.advance(1)
  return {
    async 'Expiring a key and setting another'(i) {
      await engine.advance(1)
      await call('SET', `new${i}`, 'v', 'PX', `${size - 1}`)
      return (await call('DBSIZE')) === size
    },
  }
}

/** All wait on one list, each with a timeout. */
const waiters: Scenario = (call, size, engine) => {
  const wait = (connection = engine.connect()) => ({ connection, served: connection.call('BLPOP', 'q', 1e6) })
  const queue = Array.from({ length: size }, () => wait())
  return Promise.resolve({
    async 'Waking a waiter, who blocks again'(i) {
      const { connection, served } = queue[i % size]!
      await call('RPUSH', 'q', `${i}`)
      const reply = (await served) as string[]
      queue[i % size] = wait(connection)
      return reply[1] === `${i}`
    },
  })
}

export async function reportScale(): Promise<void> {
  const { createEngine } = await importRedstep()
  const costs: Record<string, number[]> = {}
  for (const size of SIZES) {
    progress(`Scale, ${rounded(size)} elements`)
    for (const scenario of [sortedSet, list, expiries, waiters]) {
      const engine = await createEngine({ limits: { clients: size + 1, dataBytes: 2 ** 29 } })
      const connection = engine.connect()
      const operations = await scenario((...args) => connection.call(...args), size, engine)
      for (const [name, operation] of Object.entries(operations)) {
        ;(costs[name] ??= []).push(1e6 / (await rate(name, operation, 200, 300)))
      }
    }
  }
  const rows = Object.entries(costs).map(([name, row]) => [name, ...row.map(rounded), `${rounded(row.at(-1)! / row[0]!)}×`])
  printTable('Microseconds an operation, by number of elements', ['Operation', ...SIZES.map(rounded), 'Growth'], rows)
}
