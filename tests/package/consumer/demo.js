import { createEngine } from 'redstep'

async function demonstrate(options) {
  const engine = await createEngine(options)
  const [a, b] = [engine.connect(), engine.connect()]
  const order = b.call('BLPOP', 'orders', 0)
  await a.call('EVAL', "return redis.call('RPUSH', KEYS[1], ARGV[1])", 1, 'orders', '订单')
  const big = await a.call('INCRBY', 'n', 2n ** 53n + 1n)
  return [...(await order), String(big), await a.call('INCRBY', 'n', 'x').catch(error => error.message)]
}

const output = document.createElement('output')
output.textContent = JSON.stringify([await demonstrate({}), await demonstrate({ worker: true, clock: 'real' })])
document.body.append(output)
