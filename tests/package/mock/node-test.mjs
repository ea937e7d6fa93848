import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { connect } from 'node:net'
import { afterEach, mock, test } from 'node:test'
import { promisify } from 'node:util'
import RealRedis from 'ioredis'
import { createClient } from 'redis'
import { createEngine, ReplyError } from 'redstep'
import Redis, * as memory from 'redstep/ioredis'
import suite from './suite.cjs'

const require = createRequire(import.meta.url)
const next = (emitter, event) => new Promise(resolve => emitter.once(event, resolve))

const timers = { fake: now => mock.timers.enable({ apis: ['setTimeout', 'Date'], now }), real: () => mock.timers.reset(), advance: time => mock.timers.tick(time) }
suite({ test, afterEach, Redis, memory, timers })

test('require and import give the same thing, with all that ioredis exports', async () => {
  assert.equal(require('redstep/ioredis'), Redis)
  for (const name of Object.keys(RealRedis).filter(name => !['createClient', 'defaultOptions'].includes(name))) assert.ok(memory[name], name)
  assert.ok(Redis.createClient().duplicate() instanceof Redis && new Redis() instanceof RealRedis)
  await assert.rejects(new Redis().call('NOSUCH'), memory.ReplyError)
  await assert.rejects((await require('redstep').createEngine()).connect().call('NOSUCH'), ReplyError)
  assert.throws(() => new Redis.Cluster([]), /no cluster/)
})

test('pipelines, transactions, pub/sub, MONITOR and large values work', async () => {
  const [redis, listener] = [new Redis({ keyPrefix: 'app:' }), new Redis({ lazyConnect: true })]
  assert.deepEqual(await redis.multi().set('n', 1).incr('n').exec(), [[null, 'OK'], [null, 2]])
  assert.deepEqual(await listener.pipeline().keys('*').exec(), [[null, ['app:n']]])
  await listener.subscribe('news')
  const monitor = await redis.monitor()
  const [[, message], [, words]] = await Promise.all([once(listener, 'message'), once(monitor, 'monitor'), redis.publish('news', 'hello')])
  assert.deepEqual([message, words], ['hello', ['publish', 'news', 'hello']])
  monitor.disconnect()
  const large = Buffer.alloc(3 << 20, 0xfe)
  await redis.set('large', large)
  assert.ok(large.equals(await redis.getBuffer('large')))
  await Promise.all([once(redis, 'end'), redis.quit(), once(listener, 'end'), listener.disconnect()])
})

test("ioredis-mock's data option fills the engine", async () => {
  const redis = new Redis({ data: { text: 1, list: ['a', 'b'], set: new Set(['a']), hash: { a: 'b' } } })
  const found = await Promise.all([redis.get('text'), redis.lrange('list', 0, -1), redis.smembers('set'), redis.hgetall('hash')])
  assert.deepEqual(found, ['1', ['a', 'b'], ['a'], { a: 'b' }])
  new Redis({ data: { nothing: null, map: new Map([['on', true]]) } })
  assert.deepEqual([await redis.get('nothing'), await redis.hgetall('map')], ['', { on: 'true' }])
})

test('a loop that polls lets timers run', async () => {
  const redis = new Redis()
  setTimeout(() => redis.set('done', 1), 1)
  while (!(await redis.get('done')));
})

test('a client reconnects after a drop, and waits out a refusal', async () => {
  const redis = new Redis('cache:1234', { retryStrategy: () => 1, maxRetriesPerRequest: null })
  const engine = memory.getEngine({ host: 'cache', port: 1234 })
  const id = await redis.client('ID')
  const blocked = redis.blpop('q', 0)
  await engine.dropConnections()
  await engine.connect().call('RPUSH', 'q', 'x')
  assert.deepEqual(await blocked, ['q', 'x'])
  assert.notEqual(await redis.client('ID'), id)

  redis.on('error', () => {})
  await engine.refuseConnections()
  assert.equal((await next(redis, 'error')).code, 'ECONNREFUSED')
  const pong = redis.ping()
  await engine.acceptConnections()
  assert.equal(await pong, 'PONG')
})

for (const worker of [false, true]) {
  test(`listen serves node-redis and other processes, with worker: ${worker}`, async t => {
    const engine = await createEngine({ worker, startTime: new Date('2030-01-01') })
    t.after(() => engine.close())
    const { url, port, close } = await engine.listen()
    const redis = await createClient({ url, socket: { reconnectStrategy: 1 } }).on('error', () => {}).connect()
    t.after(() => redis.destroy())
    await redis.set('k', 'v', { EX: 60 })
    assert.equal((await promisify(execFile)('redis-cli', ['-u', url, 'EXPIRETIME', 'k'])).stdout, `${Date.UTC(2030, 0) / 1000 + 60}\n`)
    await engine.advance(60_001)
    assert.equal(await redis.get('k'), null)

    // More than a socket's buffers hold.
    await redis.set('large', 'x'.repeat(4 << 20))
    assert.deepEqual((await Promise.all([1, 2, 3, 4].map(() => redis.get('large')))).map(text => text.length), Array(4).fill(4 << 20))
    await Promise.all([next(redis, 'ready'), engine.dropConnections()])
    await engine.refuseConnections()
    assert.equal((await next(connect(port, '127.0.0.1'), 'error')).code, 'ECONNREFUSED')
    await Promise.all([next(redis, 'ready'), engine.reset()])
    assert.equal(await redis.dbSize(), 0)

    await assert.rejects(engine.listen({ port }), { code: 'EADDRINUSE' })
    await close()
    assert.equal((await next(connect(port, '127.0.0.1'), 'error')).code, 'ECONNREFUSED')
    assert.equal(await engine.connect().call('PING'), 'PONG')
  })
}
