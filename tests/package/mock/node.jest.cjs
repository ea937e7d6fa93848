/* global jest, test, afterEach, expect */
jest.mock('ioredis', () => require('redstep/ioredis'))
jest.setTimeout(300_000)

const Redis = require('ioredis')
const { createEngine } = require('redstep')
const { findRace } = require('redstep/race')

const inBrowser = typeof document === 'object'
const timers = { fake: now => jest.useFakeTimers({ now }), real: jest.useRealTimers, advance: jest.advanceTimersByTimeAsync }
const bullmq = !inBrowser && { ...require('bullmq'), connection: () => ({ host: 'localhost' }) }
require('./suite.cjs')({ test, afterEach, Redis, bullmq, memory: require('redstep/ioredis'), timers })

test.each([false, true])('createEngine works, with worker: %s', async worker => {
  const engine = await createEngine({ worker })
  expect(await engine.connect().call('ECHO', '订单'.repeat(100))).toBe('订单'.repeat(100))
  engine.close()
})

test('findRace works', async () => {
  async function claim(redis) {
    await new Promise(resolve => setTimeout(resolve, Date.now() % 1000))
    if (!(await redis.get('owner'))) await redis.incr('owner')
  }
  const verdict = await findRace({ connect: url => new Redis(url), clients: [claim, claim], always: async redis => (await redis.get('owner')) < 2 })
  expect(String(verdict)).toMatch(/^Broken.*INCR owner .*node\.jest\.cjs:23/s)
})

test('findRace finds a rejection that nobody handles', async () => {
  const client = redis => void redis.ping().then(() => Promise.reject(new Error('no stock')))
  expect(String(await findRace({ connect: url => new Redis(url), clients: [client] }))).toMatch(/^Broken: Client 1 threw Error: no stock/)
})
