// Bytes for each key or element: the growth of Redstep's wasm memory, and of Redis's used_memory.
import { mock } from 'node:test'
import { Redis } from 'ioredis'
import { progress } from '../build/run.ts'
import { type Call, importRedstep } from './engines.ts'
import { fill } from './fill.ts'
import { printTable, rounded } from './measure.ts'

const COUNT = 100_000

const key = (n: number) => `key:${String(n).padStart(8, '0')}`
const value = (n: number) => `value:${String(n).padStart(10, '0')}`

const DATA: Record<string, (call: Call) => Promise<void>> = {
  'String key': call => fill(call, ['MSET'], COUNT, n => [key(n), value(n)]),
  'List element': call => fill(call, ['RPUSH', 'l'], COUNT, n => [value(n)]),
  'Hash field': call => fill(call, ['HSET', 'h'], COUNT, n => [key(n), value(n)]),
  'Set member': call => fill(call, ['SADD', 's'], COUNT, n => [value(n)]),
  'Sorted-set member': call => fill(call, ['ZADD', 'z'], COUNT, n => [`${n}`, value(n)]),
}

export async function reportMemory(redisPort: number): Promise<void> {
  progress('Memory')
  const { createEngine } = await importRedstep()
  // The package keeps its instance to itself.
  const instantiate = mock.method(WebAssembly, 'instantiate')
  const redis = new Redis({ host: '127.0.0.1', port: redisPort, retryStrategy: null })
  const rows = []
  for (const [name, store] of Object.entries(DATA)) {
    const connection = (await createEngine()).connect()
    const instance = await instantiate.mock.calls.at(-1)!.result!
    const memory = instance.exports.memory as WebAssembly.Memory
    const before = memory.buffer.byteLength
    const counted = await growthOfUsedMemory((...args) => connection.call(...args), store)
    const inRedis = await growthOfUsedMemory((...args) => redis.call(...args), store)
    rows.push([name, ...[memory.buffer.byteLength - before, counted, inRedis].map(bytes => rounded(bytes / COUNT))])
  }
  redis.disconnect()
  instantiate.mock.restore()
  const title = `Bytes each, over ${rounded(COUNT)}, with names of 12 bytes and values of 16`
  printTable(title, ['Data', 'Redstep', 'Counted against its limit', 'Redis'], rows)
}

async function growthOfUsedMemory(call: Call, store: (call: Call) => Promise<void>): Promise<number> {
  const used = async () => Number(/used_memory:(\d+)/.exec((await call('INFO', 'memory')) as string)![1])
  await call('FLUSHALL')
  const before = await used()
  await store(call)
  return (await used()) - before
}
