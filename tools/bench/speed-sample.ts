// One sample of one engine, in a process of its own. Arguments: the engine and Redis's port.
import { type Call, ENGINES } from './engines.ts'
import { rate } from './measure.ts'

interface Workload {
  /** How many commands one operation sends. */
  commands: number
  setUp?: (call: Call) => Promise<unknown>
  run: (call: Call, index: number) => Promise<boolean>
}

const LIMITER = `local n = redis.call('INCR', KEYS[1])
if n == 1 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
if n > tonumber(ARGV[1]) then return 0 end return 1`
const LOOP = 'local s = 0 for i = 1, 100000 do s = s + i % 7 end return s'

/** Members arrive out of score order. */
function fillSortedSet(call: Call): Promise<unknown> {
  const scores = Array.from({ length: 1e4 }, (_, i) => (i * 7919) % 1e4)
  return call('ZADD', 'z', ...scores.flatMap(score => [`${score}`, `m${score}`]))
}

const WORKLOADS: Record<string, Workload> = {
  'SET/GET': {
    commands: 2,
    async run(call, i) {
      await call('SET', `k${i % 1000}`, `v${i}`)
      return (await call('GET', `k${i % 1000}`)) === `v${i}`
    },
  },
  'RPUSH/LPOP': {
    commands: 2,
    async run(call, i) {
      await call('RPUSH', 'q', `v${i}`)
      return (await call('LPOP', 'q')) === `v${i}`
    },
  },
  'EVAL limiter': {
    commands: 1,
    run: async (call, i) => (await call('EVAL', LIMITER, '1', 'rl', '10', '600')) === Number(i < 10),
  },
  'EVAL 100k loop': { commands: 1, run: async call => (await call('EVAL', LOOP, '0')) === 300000 },
  'ZADD 10k': {
    commands: 1,
    setUp: fillSortedSet,
    run: async (call, i) => (await call('ZADD', 'z', `${i % 1e4}.5`, `m${i % 1e4}`)) === 0,
  },
  'ZRANGEBYSCORE 10k': {
    commands: 1,
    setUp: fillSortedSet,
    async run(call, i) {
      const low = (i * 37) % 9990
      return ((await call('ZRANGEBYSCORE', 'z', `${low}`, `${low + 9}`)) as string[]).length === 10
    },
  },
}

const [engine, port] = process.argv.slice(2)
const sample: Record<string, number> = {}

const start = performance.now()
const call = await ENGINES[engine!]!.open(Number(port))
await call('SET', 'k', 'v')
sample['Import to first SET, ms'] = performance.now() - start
await call('EVAL', 'return 1', '0')
sample['Import to first EVAL, ms'] = performance.now() - start

for (const [name, { commands, setUp, run }] of Object.entries(WORKLOADS)) {
  await call('FLUSHALL')
  await setUp?.(call)
  sample[name] = commands * (await rate(name, index => run(call, index)))
}
process.stdout.write(JSON.stringify(sample), () => process.exit(0))
