import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { describe, test } from 'node:test'
import { createEngine, ReplyError } from 'redstep'

const next = (connection, name) => new Promise(resolve => connection.on(name, resolve))

for (const worker of [false, true]) {
  /** `body` gets two connections and their engine. */
  function engineTest(name, body, options) {
    test(name, async t => {
      const engine = await createEngine({ worker, ...options })
      t.after(() => engine.close())
      await body(engine.connect(), engine.connect(), engine)
    })
  }

  describe(worker ? 'in a worker' : 'in this thread', () => {
    engineTest('waiters are served in order, and time out on the virtual clock', async (a, b, engine) => {
      const first = b.call('BLPOP', 'orders', 0)
      const second = engine.connect().call('BLPOP', 'orders', 60)
      const behindFirst = b.call('LLEN', 'orders')
      assert.equal(await a.call('RPUSH', 'orders', 1001), 1)
      assert.deepEqual([await first, await behindFirst], [['orders', '1001'], 0])
      await engine.advance(59_999)
      assert.equal(await Promise.race([second, 'waiting']), 'waiting')
      await engine.advance(1)
      assert.equal(await second, null)
      assert.equal(engine.now(), 1_700_000_060_000)
    })

    engineTest('text of every length comes back as it went in', async a => {
      for (const unit of ['x', 'é', 'Ā', '订', '🙂', '\0', '\uFEFF']) {
        for (const count of [0, 1, 4, 12, 13, 48, 49, 16_384, 16_385, 1_000_000]) {
          assert.equal(await a.call('ECHO', unit.repeat(count)), unit.repeat(count))
        }
      }
    })

    engineTest('bytes go in and come out', async (a, b) => {
      const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte)
      await a.call('RPUSH', bytes.subarray(250), bytes, Buffer.from('hi'))
      assert.deepEqual(await a.callBytes('LRANGE', bytes.slice(250), 0, -1), [bytes, Uint8Array.of(104, 105)])
      await b.call('SUBSCRIBE', 'raw')
      const frame = next(b, 'pushBytes')
      await a.call('PUBLISH', 'raw', bytes)
      assert.deepEqual((await frame)[2], bytes)
    })

    engineTest('integers beyond 2^53 stay whole', async a => {
      assert.equal(await a.call('INCRBY', 'n', Number.MAX_SAFE_INTEGER), Number.MAX_SAFE_INTEGER)
      assert.equal(await a.call('INCR', 'n'), 2n ** 53n)
      assert.equal(await a.call('INCRBY', 'm', -(2n ** 63n)), -(2n ** 63n))
    })

    engineTest("errors reject with Redis's text, but stand inside EXEC's reply", async a => {
      const message = 'WRONGTYPE Operation against a key holding the wrong kind of value'
      await a.call('SET', 'k', 'v')
      await assert.rejects(a.call('LPOP', 'k'), { name: 'ReplyError', message })
      const replies = await Promise.all([a.call('MULTI'), a.call('LPOP', 'k'), a.call('GET', 'k'), a.call('EXEC')])
      assert.deepEqual(replies, ['OK', 'QUEUED', 'QUEUED', [new ReplyError(message), 'v']])
    })

    engineTest('RESP3 types become JavaScript types', async a => {
      await Promise.all([a.call('HELLO', 3), a.call('HSET', 'h', '__proto__', 'v'), a.call('ZADD', 'z', 1.5, 'm')])
      assert.deepEqual(await a.call('HGETALL', 'h'), new Map([['__proto__', 'v']]))
      assert.equal(await a.call('ZSCORE', 'z', 'm'), 1.5)
      const script = "redis.setresp(3) return {true, false, {big_number='12'}, {big_number='twelve'}}"
      assert.deepEqual(await a.call('EVAL', script, 0), [true, false, 12n, 'twelve'])
    })

    engineTest('listeners hear messages and MONITOR lines by the time PUBLISH settles', async (a, b, engine) => {
      const heard = []
      const listener = frame => heard.push(frame)
      assert.deepEqual(await b.on('push', listener).call('SUBSCRIBE', 'news', 'sport'), ['subscribe', 'sport', 2])
      await engine.connect().on('push', listener).call('MONITOR')
      await a.call('PUBLISH', 'news', 'hello')
      assert.deepEqual(heard[0], ['message', 'news', 'hello'])
      assert.match(heard[1], /^1700000000\.000000 \[0 127\.0\.0\.1:\d+\] "PUBLISH" "news" "hello"$/)
      b.off('push', listener)
      await a.call('PUBLISH', 'news', 'again')
      assert.equal(heard.length, 3)
    })

    engineTest('a long pipeline is answered in order', async a => {
      const counts = Array.from({ length: 20_000 }, (_, index) => index + 1)
      assert.deepEqual(await Promise.all(counts.map(() => a.call('INCR', 'n'))), counts)
    })

    engineTest('a closed connection rejects its calls and gives up its place', async (a, b) => {
      const blocked = assert.rejects(b.call('BLPOP', 'q', 0), /connection is closed/)
      b.close()
      await a.call('RPUSH', 'q', 'x')
      assert.equal(await a.call('LLEN', 'q'), 1)
      await blocked
      await assert.rejects(b.call('PING'), /connection is closed/)

      const closed = next(a, 'close')
      const [quit, late] = await Promise.allSettled([a.call('QUIT'), a.call('PING')])
      assert.deepEqual([quit.value, late.reason.message], ['OK', (await closed).message])
    })

    engineTest('a closed engine rejects everything', async (a, b, engine) => {
      const blocked = b.call('BLPOP', 'q', 0)
      engine.close()
      for (const promise of [blocked, a.call('PING'), engine.advance(1)]) await assert.rejects(promise, /engine is closed/)
      assert.throws(() => engine.connect(), /engine is closed/)
    })

    engineTest('bad arguments are named, and harm nothing', async (a, b, engine) => {
      await assert.rejects(a.call('SET', 'k', undefined), { name: 'TypeError', message: /Argument 2 .* not undefined/ })
      await assert.rejects(a.call(['GET', 'k']), /not an array/)
      await assert.rejects(a.call(), /name of a command/)
      for (const time of [-1, NaN, Infinity, '5']) await assert.rejects(engine.advance(time), RangeError)
      assert.throws(() => a.on('message', () => {}), /no event 'message'/)
      assert.equal(await a.call('PING'), 'PONG')
    })

    engineTest(
      'limits can be changed',
      async (a, b, engine) => {
        await assert.rejects(a.call('SET', 'k', 'x'.repeat(1001)), { message: /^REDSTEP .*1,?000/ })
        await assert.rejects(engine.connect().call('PING'), { message: /^REDSTEP / })
        assert.equal(await b.call('SET', 'k', 'x'.repeat(1000)), 'OK')
      },
      { limits: { valueBytes: 1000, clients: 2 } },
    )

    engineTest(
      'an endless script that has written can be stopped, and its writes stay',
      async (a, b, engine) => {
        const endless = assert.rejects(a.call('EVAL', "redis.call('SET', 'k', 'v') while true do end", 0), /REDSTEP/)
        await engine.advance(5000)
        await assert.rejects(b.call('SCRIPT', 'KILL'), { message: /^UNKILLABLE/ })
        await engine.stopScript()
        await endless
        assert.equal(await b.call('GET', 'k'), 'v')
      },
      { limits: { scriptBudget: 100_000 } },
    )

    engineTest(
      'the real clock fires timeouts and expiries by itself',
      async (a, b, engine) => {
        const start = Date.now()
        assert.equal(await a.call('BLPOP', 'q', 0.05), null)
        const [seconds] = await a.call('TIME')
        assert.ok(Date.now() >= start + 50 && seconds >= Math.floor(start / 1000) && seconds <= Date.now() / 1000)

        await a.call('CONFIG', 'SET', 'notify-keyspace-events', 'Ex')
        await b.call('SUBSCRIBE', '__keyevent@0__:expired')
        const expired = next(b, 'push')
        await a.call('SET', 'k', 'v', 'PX', 20)
        assert.equal((await expired)[2], 'k')

        await engine.advance(3_600_000)
        assert.ok(engine.now() >= start + 3_600_000)
      },
      { clock: 'real' },
    )

    test('an engine that is never closed lets Node exit, once its calls are answered', () => {
      const program = `import { createEngine } from 'redstep'
        const connection = (await createEngine({ worker: ${worker}, clock: 'real' })).connect()
        await connection.call('SET', 'k', 'v', 'EX', 3600)
        console.log(await connection.call('BLPOP', 'q', 0.05))`
      const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { timeout: 60_000 })
      assert.equal(String(printed), 'null\n')
    })
  })
}

test('engines share nothing, and a seed decides their choices', async () => {
  async function draw(seed) {
    const connection = (await createEngine({ seed })).connect()
    assert.equal(await connection.call('SADD', 's', ...Array(100).keys()), 100)
    return connection.call('SPOP', 's', 10)
  }
  assert.deepEqual(await draw(1), await draw(1))
  assert.notDeepEqual(await draw(1), await draw(2n ** 64n - 1n))
})

test('bad options are named', async () => {
  await assert.rejects(createEngine({ sead: 1 }), /no option 'sead'/)
  await assert.rejects(createEngine({ limits: { bytes: 1 } }), /no limit 'bytes'/)
  await assert.rejects(createEngine({ seed: -1 }), /seed must be a whole number/)
  for (const startTime of [-1, 1.5, '2030', new Date(NaN), null]) await assert.rejects(createEngine({ startTime }), /startTime must be/)
  for (const limits of [{ dataBytes: 2 ** 32 }, { luaBytes: 2n ** 63n }, { dataBytes: 2 ** 30, replyBytes: 2 ** 29 }]) {
    await assert.rejects(createEngine({ limits }), { name: 'RangeError', message: /addresses only 4 GB/ })
  }
  await createEngine({ limits: { dataBytes: 2 ** 30 } })
  await assert.rejects(createEngine({ clock: 'Real' }), /clock must be/)
  await assert.rejects(createEngine({ wasm: 'missing.wasm' }), /could not load its engine from missing.wasm/)
})

test('the module can be given as bytes', async () => {
  const engine = await createEngine({ wasm: readFileSync('node_modules/redstep/redstep.wasm') })
  assert.equal(await engine.connect().call('PING'), 'PONG')
})
