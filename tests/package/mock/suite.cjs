// What must hold under every test runner. `Redis` is what the runner gives for 'ioredis'.
const assert = require('node:assert/strict')

module.exports = ({ test, afterEach, Redis, bullmq, memory, timers }) => {
  afterEach(async () => {
    timers.real()
    await memory.resetEngines()
  })

  test('instances share an engine for each host and port', async () => {
    const redis = new Redis()
    await redis.set('k', '订单')
    assert.equal(await new Redis('redis://127.0.0.1:6379').get('k'), '订单')
    assert.equal(await redis.duplicate().get('k'), '订单')
    assert.equal(await new Redis(6380).get('k'), null)
    assert.equal(await new Redis('rediss://:secret@cache.example').get('k'), null)
    assert.equal(await redis.eval("return redis.call('STRLEN', KEYS[1])", 1, 'k'), 6)
  })

  test('expiries, blocking timeouts and TIME follow fake timers', async () => {
    timers.fake(Date.UTC(2001, 0))
    const redis = new Redis()
    await new Promise(resolve => redis.once('ready', resolve))
    assert.equal((await redis.time())[0] * 1000, Date.UTC(2001, 0))
    await redis.set('session', 'x', 'EX', 600)
    let reply = 'waiting'
    const blocked = redis.duplicate()
    await blocked.ping()
    const timedOut = blocked.blpop('q', 60).then(value => (reply = value))
    await timers.advance(59_999)
    assert.deepEqual([reply, await redis.ttl('session')], ['waiting', 540])
    await timers.advance(1)
    assert.equal(await timedOut, null)
    await timers.advance(541_000)
    assert.equal(await redis.get('session'), null)
  })

  test('the clock comes back with real timers', async () => {
    const redis = new Redis()
    timers.fake(Date.UTC(2100, 0))
    await redis.ping()
    timers.real()
    assert.equal(await redis.blpop('q', 0.01), null)
    assert.ok((await redis.time())[0] * 1000 <= Date.now())
  })

  test('a reset takes back the time that `advance` added', async () => {
    await memory.getEngine().advance(86_400_000)
    await memory.resetEngines()
    assert.ok((await new Redis().time())[0] * 1000 <= Date.now())
  })

  if (!bullmq) return
  test('BullMQ runs a job that is delayed by an hour', async () => {
    timers.fake(Date.now())
    const [start, connection] = [Date.now(), bullmq.connection()]
    const queue = new bullmq.Queue('mail', { connection })
    const times = []
    const worker = new bullmq.Worker('mail', async () => times.push(Date.now() - start), { connection })
    await queue.add('welcome', {}, { delay: 3_600_000 })
    await timers.advance(3_599_000)
    assert.equal(times.length, 0)
    await timers.advance(2000)
    assert.equal(times.length, 1)
    assert.equal(await queue.getCompletedCount(), 1)
    await Promise.all([worker.close(), queue.close(), timers.advance(1000)])
  })
}
