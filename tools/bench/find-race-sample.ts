// One search by `findRace`, in a process of its own. Arguments: the program, the buyers, the stock and the seconds allowed.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Redis } from 'ioredis'
import type * as Race from '../../worker/package/src/race/index.ts'
import { DIST } from '../paths.ts'
import type { Sample } from './find-race.ts'

const SCRIPT = `if tonumber(redis.call('GET', KEYS[1])) > 0 then
  redis.call('DECR', KEYS[1])
end`

const stockIn = async (redis: Redis) => Number(await redis.get('stock'))

const PROGRAMS: Record<string, (redis: Redis) => Promise<void>> = {
  async naive(redis) {
    if ((await stockIn(redis)) > 0) await redis.decr('stock')
  },
  async script(redis) {
    await redis.eval(SCRIPT, 1, 'stock')
  },
  async watch(redis) {
    do await redis.watch('stock')
    while ((await stockIn(redis)) > 0 && !(await redis.multi().decr('stock').exec()))
  },
}

const [program, buyers, stock, limit] = process.argv.slice(2)
const { findRace } = (await import(pathToFileURL(join(DIST, 'package/race.js')).href)) as typeof Race

const [start, startUsage] = [performance.now(), process.cpuUsage()]
const { outcome, runs } = await findRace({
  connect: url => new Redis(url),
  setup: redis => redis.set('stock', stock!),
  clients: Array.from({ length: Number(buyers) }, () => PROGRAMS[program!]!),
  finally: async redis => (await stockIn(redis)) >= 0,
  seconds: Number(limit),
})
const { user, system } = process.cpuUsage(startUsage)
const sample: Sample = { outcome, runs, seconds: (performance.now() - start) / 1000, processorSeconds: (user + system) / 1e6 }
console.log(JSON.stringify(sample))
