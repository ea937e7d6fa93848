// Prints the links of some findings, for the test that opens them.
import { expectVerdict, nodeRedis, sleep } from './harness.mjs'
import { naive, shop } from './shop.mjs'

const SCRIPT = "local left = redis.call('DECR', KEYS[1])\nreturn left"

async function worker(redis, { step }) {
  const listener = redis.duplicate()
  await listener.subscribe('news')
  const jobs = redis.duplicate().blpop('jobs', 0)
  await redis.call('LPOP', '订单').catch(() => {})
  await jobs
  await step('save "it"')
  await redis.blpop('nothing', 1)
  await redis.select(1)
  await redis.rpush('done', Buffer.of(0, 255, 49))
}

async function producer(redis) {
  await sleep(500)
  await redis.publish('news', 'go')
  await redis.multi().rpush('jobs', 'a').exec()
  await redis.blpop('nothing', 0)
}

const races = {
  shop: { ...shop(naive, 2, 1), connect: nodeRedis },
  script: { ...shop(redis => redis.eval(SCRIPT, 1, 'stock'), 2, 1) },
  everything: {
    setup: redis => redis.set('订单', 'a "b"\n'),
    clients: [{ run: worker, name: '工人' }, { run: producer, daemon: true }],
    explore: { drops: 1 },
    finally: async redis => (await redis.multi().select(1).llen('done').exec())[1][1] < 2,
  },
  crash: { clients: [naive, redis => redis.blpop('q', 0)], explore: { crashes: 1 } },
}

const links = {}
for (const [name, race] of Object.entries(races)) links[name] = (await expectVerdict('broken', race)).link
console.log(JSON.stringify(links))
