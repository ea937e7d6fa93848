import assert from 'node:assert/strict'
import { randomBytes, randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleepEarly } from 'node:timers/promises'
import { Queue } from 'bullmq'
import { RateLimiterRedis } from 'rate-limiter-flexible'
import Redlock from 'redlock'
import { expectVerdict, send, sleep, stepsOf, testBoth } from './harness.mjs'
import { naive, script, shop, watch } from './shop.mjs'

testBoth('overselling is found, with the line that sent each command, and replays alone', async expect => {
  const verdict = await expect('broken', shop(naive, 2, 1), /`always` returned false/)
  const source = readFileSync(new URL('shop.mjs', import.meta.url), 'utf8').split('\n')
  const steps = stepsOf(verdict).map(line => /(GET|DECR) stock .*shop\.mjs:(\d+)\)$/.exec(line))
  assert.deepEqual(steps.map(step => step[1]), ['GET', 'GET', 'DECR', 'DECR'])
  for (const [, name, line] of steps) assert.ok(source[line - 1].includes(`redis.${name.toLowerCase()}(`))
  assert.match(verdict.link, /^file:.*\/site\/redstep\.html#\/run\/v1-[\w-]+$/)
  const again = await expect('broken', { ...shop(naive, 2, 1), replay: verdict.schedule })
  assert.deepEqual([again.runs, stepsOf(again)], [1, stepsOf(verdict)])
  await expect('unknown', { ...shop(script, 2, 1), replay: verdict.schedule }, /cannot be made/)
})

testBoth('larger shops are decided', async expect => {
  assert.equal(stepsOf(await expect('broken', shop(naive, 10, 5))).length, 12)
  await expect('safe', shop(script, 4, 3), /no client crashes/)
  await expect('safe', shop(watch, 3, 2), /share nothing but Redis/)
})

testBoth('a transaction is atomic, and commands that are sent together are not', async expect => {
  const race = { setup: redis => send(redis, 'MSET', 'a', 1, 'b', 0), always: async redis => +(await redis.get('a')) + +(await redis.get('b')) === 1 }
  await expect('safe', { ...race, clients: [redis => redis.multi().decr('a').incr('b').exec()] })
  await expect('broken', { ...race, clients: [redis => Promise.all([redis.decr('a'), redis.incr('b')])] })
  const pipeline = redis => (redis.pipeline ? redis.pipeline().decr('a').incr('b').exec() : redis.multi().decr('a').incr('b').execAsPipeline())
  await expect('broken', { ...race, clients: [pipeline] }, /DECR a .*verdicts\.mjs/i)
})

const RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end"

/** Two clients add one to a number under a lock. */
function locked({ token = randomUUID, wait = () => sleep(40), expiry = ['PX', 100] } = {}) {
  async function add(redis) {
    const mine = token()
    while (!(await send(redis, 'SET', 'lock', mine, 'NX', ...expiry))) await wait()
    await redis.set('n', Number(await redis.get('n')) + 1)
    assert.equal(await redis.get('lock'), mine)
    await send(redis, 'EVAL', RELEASE, 1, 'lock', mine)
    return true
  }
  return { clients: [add, add], finally: async (redis, results) => (await redis.get('n')) >= results.filter(Boolean).length }
}

testBoth('a lock with random tokens and a retry loop holds until a client stalls', async expect => {
  await expect('safe', locked(), /random tokens/)
  await expect('safe', { ...locked({ token: () => `lock:${randomBytes(8).toString('hex')}`, wait: () => sleepEarly(40) }), explore: { crashes: 1 } })
  await expect('safe', locked({ token: () => String(Math.random()), wait: () => sleep(Math.random() * 50) }), /seed 1/)
  await expect('broken', { ...locked(), explore: { pauses: true } }, /AssertionError[^]*while clients stall/)
})

test('stalls can be bounded', async () => {
  const race = locked({ expiry: ['PX', 1000], wait: () => sleep(1000) })
  await expectVerdict('safe', { ...race, explore: { pauses: true, maxPause: 0.2 } }, /at most 0.2 s/)
  await expectVerdict('broken', { ...race, explore: { pauses: true, maxPause: 0.4 } })
})

test('a client that spins does not hold the clock, and is stuck if nothing will change', async () => {
  const spin = { wait() {} }
  await expectVerdict('safe', { ...locked(spin), explore: { crashes: 1 } }, /a loop that went round/)
  await expectVerdict('broken', { ...locked({ ...spin, expiry: [] }), explore: { crashes: 1 } }, /never ends[^]*crashes/)
  await expectVerdict('broken', { ...locked({ expiry: [] }), explore: { crashes: 1 } }, /never ends/)
})

test('a loop that gives up after many tries is followed to its end', async () => {
  async function impatient(redis) {
    for (let tries = 0; tries < 30; tries++) if (await redis.set('lock', 1, 'NX')) break
    assert.equal(await redis.incr('inside'), 1)
    await redis.decr('inside')
    await redis.del('lock')
  }
  await expectVerdict('broken', { clients: [impatient, impatient] }, /AssertionError/)
})

testBoth('clients live on the clock of the engine', async expect => {
  async function client(redis) {
    const [start, mark] = [Date.now(), performance.now()]
    await sleep(3_600_000)
    await send(redis, 'BLPOP', 'nothing', 60)
    const [seconds] = await send(redis, 'TIME')
    assert.deepEqual([new Date() - start, performance.now() - mark, seconds * 1000], [3_660_000, 3_660_000, Date.now()])
    assert.deepEqual([Date(), new Date().constructor, process.uptime()], [String(new Date()), Date, 3661])
  }
  await expect('safe', { clients: [client] })
})

test('a lease that is a timestamp breaks under a stall', async () => {
  async function client(redis) {
    const since = await redis.set('lease', Date.now(), 'NX', 'GET')
    if (since !== null && Date.now() - since < 5000) return
    assert.equal(await redis.incr('inside'), 1)
    await redis.decr('inside')
  }
  await expectVerdict('safe', { clients: [client, client] })
  const options = { clients: [client, client], explore: { pauses: true } }
  const { schedule } = await expectVerdict('broken', options)
  await expectVerdict('broken', { ...options, replay: schedule })
})

testBoth('a timeout and a push that fall due together happen in either order', async expect => {
  const clients = [redis => send(redis, 'BLPOP', 'q', 1), redis => sleep(1000).then(() => send(redis, 'RPUSH', 'q', 'x'))]
  await expect('broken', { clients, finally: (_, [got]) => got === null })
  await expect('broken', { clients, finally: (_, [got]) => got !== null })
})

testBoth('a blocked client is stuck unless it is a daemon, and a crash loses what it held', async expect => {
  async function consume(redis) {
    for (;;) await send(redis, 'SADD', 'done', (await send(redis, 'BLPOP', 'jobs', 0))[1])
  }
  const produce = redis => send(redis, 'RPUSH', 'jobs', 'a', 'b')
  await expect('broken', { clients: [produce, consume] }, /Client 2 is stuck for ever/)
  const race = {
    clients: [produce, { run: consume, name: 'Worker', daemon: true }],
    finally: async redis => [0, 2].includes((await send(redis, 'SCARD', 'done')) + (await send(redis, 'LLEN', 'jobs'))),
  }
  await expect('safe', race)
  await expect('broken', { ...race, explore: { crashes: 1 } }, /Worker +crashes/)
})

test('`finally` is checked while a daemon polls', async () => {
  const poll = work => ({
    daemon: true,
    async run(redis) {
      for (;;) if (await redis.blpop('jobs', 1)) await work(redis)
    },
  })
  const race = work => ({ clients: [redis => redis.rpush('jobs', 'a'), poll(work)], finally: async redis => (await redis.get('done')) === '1' })
  await expectVerdict('safe', race(redis => redis.incr('done')))
  await expectVerdict('broken', race(() => {}), /`finally`/)
})

test("a daemon's interval goes on after the others have returned", async () => {
  const sweeper = { daemon: true, run: redis => void setInterval(() => redis.del('k'), 1000) }
  await expectVerdict('broken', { setup: redis => redis.set('k', 1), clients: [naive, sweeper], always: async redis => (await redis.exists('k')) === 1 })
})

testBoth('a wake-up on a second connection is missed unless the client subscribes before it looks', async expect => {
  const waiter = looksFirst => async redis => {
    if (looksFirst && (await redis.get('ready'))) return
    const { promise, resolve } = withResolvers()
    const listener = redis.duplicate()
    if (redis.call) await listener.on('message', resolve).subscribe('news')
    else await (await listener.connect()).subscribe('news', resolve)
    if (looksFirst || !(await redis.get('ready'))) await promise
  }
  const announce = redis => redis.set('ready', 1).then(() => redis.publish('news', 'go'))
  await expect('broken', { clients: [waiter(true), announce] }, /waiting for a message[^]*Client 1 #2 +subscribe news.*verdicts\.mjs/i)
  await expect('safe', { clients: [waiter(false), announce] })
})

function withResolvers() {
  let resolve
  return { promise: new Promise(given => (resolve = given)), resolve }
}

test("after a drop, ioredis's own resending pushes twice", async () => {
  const race = push => ({ clients: [push], explore: { drops: 1 }, finally: async redis => (await redis.sort('q', 'ALPHA')).length === 1 })
  await expectVerdict('broken', race(redis => redis.rpush('q', 'a')), /no reply arrives[^]*rpush q a +-> +2 .*verdicts\.mjs/i)
  await expectVerdict('safe', race(redis => redis.sadd('q', 'a')), /at most 1 connection drops/)
  await expectVerdict('broken', race(redis => redis.multi().rpush('q', 'a').exec().catch(() => redis.rpush('q', 'a'))))
})

testBoth("a drop's error ends a client as a crash does, but no other error does", async expect => {
  const explore = { drops: 1 }
  await expect('safe', { clients: [redis => redis.set('k', 1)], explore })
  async function retry(redis) {
    assert.equal(await redis.incr('n').catch(() => redis.incr('n')), 1)
  }
  await expect('broken', { clients: [retry], explore }, /AssertionError/)
})

test('a database behind step() takes part in the schedule', async () => {
  const db = {}
  async function read(redis, { step }) {
    if (!(await redis.get('price'))) await redis.set('price', await step('read the row', () => db.price))
  }
  const write = again => async (redis, { step }) => {
    await step('write the row', async () => (db.price = '20'))
    await redis.del('price')
    if (again) setTimeout(() => redis.del('price'), 500)
  }
  const race = { setup: () => (db.price = '10'), finally: async redis => [null, db.price].includes(await redis.get('price')) }
  await expectVerdict('broken', { ...race, clients: [read, write(false)] }, /step "read the row" +\(.*verdicts\.mjs:\d+\)/)
  await expectVerdict('safe', { ...race, clients: [read, write(true)] })
  await expectVerdict('broken', { ...race, clients: [read, write(true)], explore: { pauses: true } })
})

test('a race on a plain variable is found, although every schedule leaves Redis the same', async () => {
  let order
  const client = name => async redis => {
    for (let round = 0; round < 5; round++) await redis.ping().then(() => (order += name))
  }
  await expectVerdict('broken', { setup: () => (order = ''), clients: [client('a'), client('b')], finally: () => order !== 'abbaababba' })
})

test('a client that starts late sees what another has left in a variable', async () => {
  let isBusy
  async function guarded(redis) {
    if (isBusy) return
    isBusy = true
    await redis.incr('n')
    isBusy = false
  }
  const race = { setup: () => (isBusy = false), clients: [guarded, guarded], always: async redis => (await redis.get('n')) < 2 }
  const { schedule } = await expectVerdict('broken', race, /Client 2 +starts/)
  await expectVerdict('broken', { ...race, replay: schedule })
  await expectVerdict('broken', { ...race, merge: false })
})

testBoth('replies that arrive together let a short chain of promises overtake a long one', async expect => {
  const chain = async (redis, name, length) => {
    await redis.get('last')
    for (let link = 0; link < length; link++) await null
    await redis.set('last', name)
  }
  const clients = [redis => Promise.all([chain(redis, 'long', 20), chain(redis, 'short', 0)])]
  const lastIs = name => ({ clients, finally: async redis => (await redis.get('last')) === name })
  await expect('broken', lastIs('long'))
  const { schedule } = await expect('broken', lastIs('short'), /arrive together/)
  await expect('broken', { ...lastIs('short'), replay: schedule })
  await expect('safe', { clients, explore: { drops: 1, pauses: true } })
})

testBoth('WATCH protects nothing on a connection that two tasks share', async expect => {
  await expect('broken', { ...shop(redis => Promise.all([watch(redis), watch(redis)]), 1, 1), finally: undefined }, /`always` returned false/)
})

test('a proof that rests on sleeps says so', async () => {
  const race = shop(redis => sleep(Math.random() * 1000).then(() => naive(redis)), 2, 1)
  await expectVerdict('safe', race, /Warning: Commands took no time/)
  await expectVerdict('broken', { ...race, explore: { pauses: true } })
})

test('clients may wait for each other in memory', async () => {
  let gate
  const clients = [redis => gate.promise.then(() => redis.get('k')), redis => redis.set('k', 1).then(gate.resolve)]
  await expectVerdict('safe', { setup: () => (gate = withResolvers()), clients, finally: (_, [got]) => got === '1' })
})

test('redlock excludes until its holder stalls', async () => {
  async function client(redis) {
    const lock = await new Redlock([redis], { retryCount: 2 }).lock('resource', 1000).catch(() => {})
    if (!lock) return
    await redis.incr('inside')
    await redis.decr('inside')
    await lock.unlock().catch(() => {})
  }
  const race = { clients: [client, client], always: async redis => (await redis.get('inside')) <= 1 }
  await expectVerdict('safe', race)
  await expectVerdict('broken', { ...race, explore: { pauses: true } })
})

test('rate-limiter-flexible admits no more than its points', async () => {
  const client = redis => new RateLimiterRedis({ storeClient: redis, points: 2, duration: 10 }).consume('user').then(() => 1, () => 0)
  await expectVerdict('safe', { clients: [client, client, client], finally: (_, admitted) => admitted.filter(Boolean).length === 2 })
})

test('BullMQ adds a job once if it has an ID, and twice if clients only look first', async () => {
  const client = options => async connection => {
    const queue = new Queue('mail', { connection })
    if ((await queue.getWaitingCount()) === 0) await queue.add('welcome', {}, options)
  }
  const race = options => ({ clients: [client(options), client(options)], finally: async redis => (await redis.llen('bull:mail:wait')) === 1 })
  await expectVerdict('safe', race({ jobId: 'welcome' }))
  await expectVerdict('broken', race({}))
})
