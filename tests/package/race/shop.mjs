// The overselling programs, for either library.
const SCRIPT = `if tonumber(redis.call('GET', KEYS[1])) > 0 then
  redis.call('DECR', KEYS[1])
  return 1
end
return 0`

export async function naive(redis) {
  if ((await redis.get('stock')) <= 0) return false
  await redis.decr('stock')
  return true
}

export async function script(redis) {
  return (await (redis.call ? redis.eval(SCRIPT, 1, 'stock') : redis.eval(SCRIPT, { keys: ['stock'] }))) === 1
}

export async function watch(redis) {
  for (;;) {
    await redis.watch('stock')
    if ((await redis.get('stock')) <= 0) return false
    // An aborted transaction is null in ioredis, and an error in node-redis.
    const sold = await redis.multi().decr('stock').exec().catch(error => {
      if (error.constructor.name !== 'WatchError') throw error
    })
    if (sold) return true
  }
}

export function shop(buy, buyers, stock) {
  return {
    setup: redis => redis.set('stock', stock),
    clients: Array(buyers).fill(buy),
    always: async redis => (await redis.get('stock')) >= 0,
    finally: (_, sold) => sold.filter(Boolean).length === Math.min(buyers, stock),
  }
}
