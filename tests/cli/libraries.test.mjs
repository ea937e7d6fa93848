import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq'
import Redis from 'ioredis'
import { startRedstep } from './harness.mjs'

const options = { timeout: 300_000 }

test('ioredis works unchanged', options, async t => {
  const { host, port } = await startRedstep(t)
  const [a, b] = [new Redis(port, host), new Redis(port, host)]
  t.after(() => [a, b].forEach(client => client.disconnect()))

  const bytes = Buffer.from([0, 255, 13, 10])
  await a.set(bytes, bytes)
  assert.deepEqual(await b.getBuffer(bytes), bytes)

  const counts = await a.pipeline(Array.from({ length: 5000 }, () => ['incr', 'n'])).exec()
  assert.deepEqual(counts.at(-1), [null, 5000])

  await a.watch('n')
  await b.incr('n')
  assert.equal(await a.multi().incr('n').exec(), null)

  a.defineCommand('double', { numberOfKeys: 1, lua: "return 2 * redis.call('get', KEYS[1])" })
  assert.equal(await a.double('n'), 10002)
  await b.script('FLUSH')
  assert.equal(await a.double('n'), 10002)

  const order = b.blpop('orders', 0)
  await a.rpush('orders', '订单')
  assert.deepEqual(await order, ['orders', '订单'])

  await b.psubscribe('news.*')
  const message = once(b, 'pmessage')
  await a.publish('news.art', 'hello')
  assert.deepEqual(await message, ['news.*', 'news.art', 'hello'])
})

test('BullMQ runs delayed, retried and dependent jobs', options, async t => {
  const { host, port } = await startRedstep(t)
  const connection = { host, port }
  const work = async job => {
    if (job.name === 'flaky' && job.attemptsMade < 2) throw new Error('not yet')
    return Object.values(await job.getChildrenValues()).reduce((sum, value) => sum + value, job.data.n)
  }
  const queue = new Queue('sums', { connection })
  const events = new QueueEvents('sums', { connection })
  const flows = new FlowProducer({ connection })
  const worker = new Worker('sums', work, { connection, concurrency: 3, limiter: { max: 3, duration: 100 } })
  try {
    await events.waitUntilReady()
    const child = n => ({ name: 'child', queueName: 'sums', data: { n } })
    const jobs = [
      await queue.add('delayed', { n: 1.5 }, { delay: 100, priority: 2 }),
      await queue.add('flaky', { n: 2 }, { attempts: 3, backoff: { type: 'exponential', delay: 20 } }),
      (await flows.add({ ...child(100), children: [child(10), child(1)] })).job,
    ]
    assert.deepEqual(await Promise.all(jobs.map(job => job.waitUntilFinished(events))), [1.5, 2, 111])
    assert.deepEqual(await queue.getJobCounts('completed', 'failed'), { completed: 5, failed: 0 })
  } finally {
    await Promise.all([worker, flows, events, queue].map(part => part.close()))
  }
})
