import { Queue, Worker } from 'bullmq'
import Redis from 'ioredis'
import * as memory from 'redstep/ioredis'
import { findRace } from 'redstep/race'
import { afterEach, expect, test, vi } from 'vitest'
import suite from './suite.cjs'

vi.mock('ioredis', () => import('redstep/ioredis'))
vi.setConfig({ testTimeout: 300_000 })

const timers = { fake: now => vi.useFakeTimers({ now }), real: vi.useRealTimers, advance: vi.advanceTimersByTimeAsync }
// Vitest does not mock what other packages import, so BullMQ is handed a client.
const bullmq = { Queue, Worker, connection: () => new Redis({ maxRetriesPerRequest: null }) }
suite({ test, afterEach, Redis, bullmq, memory, timers })

test('findRace works, even if clients print', async () => {
  async function claim(redis) {
    if (!(await redis.get('owner'))) console.log(await redis.incr('owner'))
  }
  const verdict = await findRace({ connect: url => new Redis(url), clients: [claim, claim], always: async redis => (await redis.get('owner')) < 2 })
  expect(String(verdict)).toMatch(/^Broken.*INCR owner .*mock\.vitest\.mjs:18/s)
})
