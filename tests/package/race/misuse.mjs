// Clients that the search cannot follow, bad options, and what is left afterwards.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { pbkdf2, randomBytes, randomInt } from 'node:crypto'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { createServer, Socket } from 'node:net'
import { afterEach, test } from 'node:test'
import { promisify } from 'node:util'
import { gzip, gzipSync } from 'node:zlib'
import Redis from 'ioredis'
import { createClient } from 'redis'
import { createEngine } from 'redstep'
import MemoryRedis from 'redstep/ioredis'
import { findRace } from 'redstep/race'
import { expectVerdict, ioredis, nodeRedis, sleep, testBoth } from './harness.mjs'
import { naive, script, shop } from './shop.mjs'

const patchable = () => [
  ...[Date, Date.now, Date.prototype.constructor, Math.random, performance.now, process.hrtime, process.uptime, process.emit, console.log],
  ...[Socket.prototype.connect, Socket.prototype._write, Redis.prototype.sendCommand],
]
const before = patchable()
afterEach(() => assert.deepEqual(patchable(), before))

test('a client that differs between runs gets no verdict', async () => {
  let counter = 0
  await expectVerdict('unknown', { clients: [redis => redis.set('id', `order-0000${counter++}`)] }, /behaved differently.*order-0000/)
  await expectVerdict('unknown', { clients: [redis => redis.set('id', counter++ % 2 ? 'strawberry' : 'watermelon')] }, /behaved differently/)
  await expectVerdict('unknown', shop(redis => sleep(randomInt(1e6)).then(() => script(redis)), 2, 1), /behaved differently/)
})

test('a property that fails only once gets no verdict', async () => {
  let checks = 0
  await expectVerdict('unknown', { clients: [naive], finally: () => checks++ > 0 }, /not when that schedule ran again/)
})

test('a tally that setup does not reset is no finding', async () => {
  let winners = 0
  const claim = async redis => (await redis.setnx('owner', 1)) && winners++
  const race = { clients: [claim, claim], finally: () => winners === 1 }
  await expectVerdict('unknown', race, /passed before now fails too/)
  await expectVerdict('safe', { ...race, setup: () => (winners = 0) })
})

test('a client that waits for something unseen gets no verdict', async () => {
  await expectVerdict('unknown', { clients: [naive, () => new Promise(() => {})] }, /Client 2 waits for something/)
  await expectVerdict('unknown', { clients: [() => readFile(new URL(import.meta.url))] }, /waits for a file/)
  await expectVerdict('unknown', { clients: [naive], always: () => sleep(1) }, /`always` waits/)
})

test('a file that is read only once does no harm', async () => {
  let text
  await expectVerdict('broken', shop(redis => (text ??= readFile(new URL(import.meta.url))).then(() => naive(redis)), 2, 1))
})

test('crypto and zlib may be used, but not awaited', async () => {
  await expectVerdict('safe', { clients: [redis => redis.set('k', gzipSync('a')).then(() => randomBytes(8))] })
  for (const work of [() => promisify(gzip)('a'), () => promisify(randomBytes)(8), () => promisify(pbkdf2)('a', 'b', 1, 8, 'sha1')]) {
    await expectVerdict('unknown', { clients: [redis => void work().then(() => redis.del('k')), naive] }, /asynchronous crypto or zlib/)
  }
})

test('code that ignores the client that it is given gets no verdict', async t => {
  const engine = await createEngine()
  const others = [new MemoryRedis(), new Redis((await engine.listen()).url)]
  t.after(() => {
    for (const other of others) other.disconnect()
    engine.close()
  })
  for (const other of others) {
    await other.set('stock', 1)
    await expectVerdict('unknown', shop(() => naive(other), 2, 1), /Client 1 used a connection that was not made from/)
  }
  let kept
  await expectVerdict('unknown', { setup: redis => void (kept = redis), clients: [() => naive(kept)] }, /used the connection of setup/)
  await expectVerdict('unknown', { clients: [() => naive, () => naive] }, /nothing to order/)
})

test('a listener or timer that setup leaves gets no verdict', async () => {
  for (const setup of [redis => redis.duplicate().subscribe('news'), redis => void redis.blpop('q', 0)]) {
    await expectVerdict('unknown', { setup, clients: [naive] }, /setup leaves a connection blocked or subscribed/)
  }
  for (const set of [setTimeout, setInterval]) {
    await expectVerdict('unknown', { setup: redis => set(() => redis.del('lock'), 10), clients: [naive] }, /setup leaves a timer/)
  }
})

testBoth('a check that a property puts off with a timer is no proof', async expect => {
  const later = () => void setTimeout(() => assert.fail('oversold'), 10)
  await expect('unknown', { clients: [naive], always: later }, /`always` leaves a timer/)
  await expect('unknown', { clients: [naive], finally: redis => redis.get('stock').then(later) }, /`finally` leaves a timer/)
  await expect('safe', { clients: [naive], finally: () => clearTimeout(setTimeout(assert.fail, 10)) })
})

test('a property that may hide a failure is no proof, and one that fails in a callback is a finding', async () => {
  const holds = async redis => (await redis.get('stock')) >= 0
  const racy = { ...shop(naive, 2, 1), always: undefined }
  for (const property of [
    redis => [redis].map(holds),
    redis => [redis].every(holds),
    redis => Promise.allSettled([holds(redis).then(assert.ok)]),
    async redis => (await holds(redis)) || new Error('oversold'),
    async redis => [[await holds(redis)]],
    redis => redis.multi().get('stock'),
    () => holds,
  ]) {
    await expectVerdict('unknown', { ...racy, finally: property }, /may hide that it broke/)
  }
  await expectVerdict('broken', { ...racy, finally: redis => redis.get('stock', (_, left) => assert.ok(left >= 0)) }, /`finally` threw Assertion/)
})

test('properties get no verdict from a connection that is closed or that caches', async () => {
  const counts = { clients: [redis => redis.incr('n')], always: async redis => (await redis.get('n')) < 1 }
  await expectVerdict('unknown', { ...counts, setup: redis => redis.quit() }, /closed the connection/)
  const caching = { RESP: 3, clientSideCache: { ttl: 0, maxEntries: 10 } }
  await expectVerdict('unknown', { ...counts, connect: url => createClient({ url, ...caching }).connect() }, /client-side caching/)
  const cachingClient = async redis => (await redis.duplicate(caching).connect()).incr('n')
  await expectVerdict('broken', { ...counts, connect: nodeRedis, clients: [cachingClient] }, /`always` returned false/)
})

test('the uptime is never 0, and a timeout after a drop is no finding', async () => {
  await expectVerdict('safe', { clients: [redis => redis.ping(), () => assert.ok(performance.now() && process.uptime())] })
  const connect = url => new Redis(url, { commandTimeout: 100 })
  await expectVerdict('safe', { connect, clients: [redis => redis.set('k', 1)], explore: { drops: 1 } })
})

test('a proof names the sources of time and chance that it cannot see', async () => {
  const now = Date.now
  async function leased(redis) {
    const start = now()
    await redis.set('lease', 1)
    assert.ok(now() - start < 3_600_000)
  }
  await expectVerdict('safe', { clients: [leased], explore: { pauses: true } }, /copy of Date.now/)
})

test('a client that never ends gets no verdict', async () => {
  const forever = lap => async redis => {
    for (;;) await lap(redis)
  }
  await expectVerdict('unknown', { clients: [forever(() => new Promise(setImmediate))] }, /never goes quiet/)
  function spin() {
    for (const end = Date.now() + 3_600_000; Date.now() < end; );
  }
  await expectVerdict('unknown', { clients: [spin] }, /spins until the clock moves/)
  const counts = { run: forever(redis => redis.incr('n').then(() => sleep(1000))), daemon: true }
  await expectVerdict('unknown', { clients: [counts], explore: { horizon: 5 } }, /No run ends before the horizon/)
  await expectVerdict('unknown', { clients: [counts], seconds: 0.2 }, /did not end in 0.2 s/)
})

test('no other address is reached', async t => {
  const server = createServer(() => assert.fail('a client connected')).listen(0, '127.0.0.1')
  t.after(() => server.close())
  await once(server, 'listening')
  const { port } = server.address()
  await expectVerdict('unknown', { clients: [() => new Redis(port, '127.0.0.1').ping()] }, new RegExp(`tried to connect to 127.0.0.1:${port}`))
  await expectVerdict('unknown', { connect: () => new Redis(port, '127.0.0.1'), clients: [naive] }, /tried to connect/)
})

testBoth('what a client throws is a finding, wherever it is thrown', async expect => {
  const error = new Error('no stock')
  const fail = () => {
    throw error
  }
  for (const client of [fail, redis => redis.ping().then(fail), () => void setTimeout(fail, 5), redis => void redis.ping().then(fail)]) {
    assert.equal((await expect('broken', { clients: [client] }, /Client 1 threw Error: no stock/)).error, error)
  }
  await expect('broken', { clients: [naive], always: fail }, /`always` threw/)
  await assert.rejects(expect('', { clients: [naive], setup: fail }), error)
  await assert.rejects(expect('', { clients: [naive], connect: fail }), error)
})

test('a property leaves no trace, and an empty proof says so', async () => {
  await expectVerdict('safe', { clients: [naive, naive], always: async redis => (await redis.incr('n')) === 1 })
  await expectVerdict('safe', { clients: [naive] }, /no property[^]*nobody to race with/)
  await expectVerdict('safe', shop(script, 2, 1)).then(({ warnings }) => assert.deepEqual(warnings, []))
  await expectVerdict('safe', { clients: [naive, () => naive] }, /Client 2 never sent a command/)
  await expectVerdict('safe', { clients: [redis => redis.incr('n')], always: async redis => !(await redis.get('n')) || undefined }, /sometimes returned nothing/)
})

test('a property whose answer is unclear gets no verdict', async () => {
  await expectVerdict('unknown', { clients: [naive, naive], finally: redis => redis.exists('k') }, /Return true or false/)
  await expectVerdict('unknown', { clients: [naive, naive], always: () => Promise.all([true, false]) }, /`always` returned 0, null, an error, a list/)
})

test('searches by `import` and by `require` can end in either order', async () => {
  const required = createRequire(import.meta.url)('redstep/race').findRace
  const search = (find, buyers) => find({ connect: ioredis, ...shop(script, buyers, 1) })
  for (const buyers of [[1, 3], [3, 1]]) await Promise.all([search(findRace, buyers[0]), search(required, buyers[1])])
})

test('searches can overlap, and other code keeps the real clock meanwhile', async () => {
  const searches = [expectVerdict('broken', shop(naive, 2, 1)), expectVerdict('safe', shop(script, 3, 1))]
  await sleep(1)
  assert.ok(Date.now() > Date.UTC(2025, 0))
  await Promise.all(searches)
})

test('it works where redstep/ioredis stands in for ioredis', () => expectVerdict('broken', { ...shop(naive, 2, 1), connect: url => new MemoryRedis(url) }))

test('bad options are named', async t => {
  const refused = (options, pattern) => assert.rejects(findRace({ connect: ioredis, clients: [naive], ...options }), pattern)
  await refused({ client: [] }, /no option 'client'/)
  await refused({ clients: [] }, /clients must be a list/)
  await refused({ clients: [Promise.resolve()] }, /clients\[0\] must be a function/)
  await refused({ clients: [{ run: naive, daemon: 'no' }] }, /daemon must be true or false/)
  await refused({ explore: { crash: 1 } }, /no fault 'crash'/)
  await refused({ explore: { drops: true } }, /drops must be a whole number/)
  await refused({ explore: { maxPause: 1 } }, /needs pauses/)
  await refused({ replay: 'jump0' }, /it has 'jump0'/)
  t.mock.timers.enable({ apis: ['setTimeout'] })
  await refused({}, /needs real timers/)
  t.mock.timers.reset()
  t.mock.method(globalThis, 'setTimeout').clock = {}
  await refused({}, /needs real timers/)
})

test('Node exits by itself after clients that never end', () => {
  const program = `import { readFile } from 'node:fs/promises'
    import { findRace } from 'redstep/race'
    import { ioredis, nodeRedis } from '${new URL('harness.mjs', import.meta.url)}'
    const stubborn = async redis => { setInterval(() => {}, 10).unref(); for (;;) await redis.incr('n').catch(() => {}) }
    const failing = redis => redis.ping().then(() => { setInterval(() => {}, 10); throw new Error() })
    for (const connect of [ioredis, nodeRedis]) console.log((await findRace({ connect, clients: [stubborn, failing], seconds: 600 })).outcome)
    const late = () => readFile('package.json').then(() => setInterval(() => {}, 10))
    console.log((await findRace({ connect: ioredis, clients: [late] })).outcome)`
  assert.equal(String(execFileSync(process.execPath, ['--input-type=module', '--eval', program], { timeout: 120_000 })), 'broken\nbroken\nunknown\n')
})
