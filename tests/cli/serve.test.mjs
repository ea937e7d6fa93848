import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { PROGRAM, rawClient, run, startRedis, startRedstep, until } from './harness.mjs'

const LONG_LINE = 'x'.repeat(70_000)
const CONVERSATIONS = [
  'PING\r\nECHO "a b"\n\r\n*0\r\n*-10\r\n*2\r\n$4\r\nECHO\r\n$2\r\n\r\n\r\nQUIT\r\nPING\r\n',
  'CLIENT REPLY SKIP\r\nPING\r\nCLIENT REPLY OFF\r\nPING\r\nCLIENT REPLY ON\r\nQUIT\r\n',
  'BLPOP q 0.01\r\nPING\r\nQUIT\r\n',
  'CLIENT PAUSE 20\r\nSET k v\r\nCLIENT UNPAUSE\r\nGET k\r\nQUIT\r\n',
  'PING\r\n*x\r\nPING\r\n',
  '*3000000000\r\n',
  '*1\r\n$-1\r\n',
  '*1\r\n$2000000000\r\n',
  '*1\r\n$abc\r\n',
  '*2\r\n$3\r\nGET\r\nfoo\r\n',
  '*1\r\n\r\n',
  'SET k "v\r\nPING\r\n',
  'SET k "v"w\r\n',
  LONG_LINE,
  `*${LONG_LINE}`,
  `\0${'PING\n'.repeat(14_000)}`,
  'POST / HTTP/1.1\r\nHost: localhost\r\n\r\nPING\r\n',
]

test('pipelines, inline commands and protocol errors get the bytes that Redis sends', async t => {
  const servers = [await startRedstep(t), await startRedis(t)]
  for (const input of CONVERSATIONS) {
    const [ours, theirs] = await Promise.all(
      servers.map(async server => {
        const client = await rawClient(t, server)
        client.socket.write(input)
        await until(() => client.socket.closed)
        return client.text
      }),
    )
    assert.equal(ours, theirs, JSON.stringify(input.slice(0, 60)))
  }
})

const command = (...words) => `*${words.length}\r\n${words.map(word => `$${word.length}\r\n${word}\r\n`).join('')}`
const NO_PASSWORD_YET = 'CONFIG SET requirepass pw\r\nRESET\r\n'
/** What a connection sends first, the end of the answer to that, and then too much. */
const EXCESSES = [
  ['CONFIG SET proto-max-bulk-len 2mb\r\n', '+OK', '*1\r\n$2097153\r\n'],
  ['CONFIG SET client-query-buffer-limit 1mb\r\n', '+OK', command('ECHO', 'x'.repeat(2 ** 20 - 1))],
  ['CONFIG SET client-query-buffer-limit 1mb\r\nBLPOP q 0\r\n', '+OK', 'PING\r\n'.repeat(200_000)],
  [
    `CONFIG SET client-query-buffer-limit 1mb\r\nMULTI\r\n${command('ECHO', 'x'.repeat(700_000))}`,
    '+QUEUED',
    command('ECHO', 'x'.repeat(700_000)),
  ],
  [NO_PASSWORD_YET + command(...'DEL 1 2 3 4 5 6 7 8 9'.split(' ')), '-NOAUTH', '*11\r\n'],
  [NO_PASSWORD_YET + command('ECHO', 'x'.repeat(16_384)), '-NOAUTH', '*1\r\n$16385\r\n'],
  [NO_PASSWORD_YET, '+RESET', 'PING\r\n'.repeat(2000)],
  [`${NO_PASSWORD_YET}AUTH pw\r\n${command(...'DEL 1 2 3 4 5 6 7 8 9 10'.split(' '))}`, ':0', 'QUIT\r\n'],
]

test('a connection that sends too much is closed, as Redis closes it', async t => {
  for (const [start, answer, excess] of EXCESSES) {
    const [ours, theirs] = await Promise.all(
      [await startRedstep(t), await startRedis(t)].map(async server => {
        const client = await rawClient(t, server)
        client.socket.write(start)
        await client.receives(answer)
        client.socket.write(excess)
        await until(() => client.socket.closed)
        return client.text
      }),
    )
    assert.equal(ours, theirs, JSON.stringify(start.slice(0, 60)))
  }
})

test('a connection beyond maxclients is turned away', async t => {
  for (const server of [await startRedstep(t), await startRedis(t)]) {
    const first = await rawClient(t, server)
    first.socket.write('CONFIG SET maxclients 1\r\nINFO clients\r\n')
    await first.receives('maxclients:1\r')
    const second = await rawClient(t, server)
    await until(() => second.socket.closed)
    assert.equal(second.text, '-ERR max number of clients reached\r\n')
  }
})

async function untilBlocked(observer, count) {
  await until(async () => {
    observer.text = ''
    observer.socket.write('INFO clients\r\nECHO end\r\n')
    await observer.receives('$3\r\nend')
    return observer.text.includes(`blocked_clients:${count}\r`)
  })
}

test('hundreds of waiters are served, except those that have left', async t => {
  const server = await startRedstep(t)
  const producer = await rawClient(t, server)
  const waiters = await Promise.all(Array.from({ length: 300 }, () => rawClient(t, server)))
  for (const waiter of waiters) waiter.socket.write('BLPOP q 0\r\nPING\r\n')
  await untilBlocked(producer, 300)
  for (const waiter of waiters.splice(200)) waiter.socket.destroy()
  await untilBlocked(producer, 200)
  producer.socket.write(`RPUSH q ${'x '.repeat(300)}\r\nLLEN q\r\n`)
  await producer.receives(':300\r\n:100\r\n')
  for (const waiter of waiters) await waiter.receives('$1\r\nx\r\n+PONG\r\n')
})

test('a client that does not read holds up nobody, and loses nothing', async t => {
  const server = await startRedstep(t)
  const [slow, other] = [await rawClient(t, server), await rawClient(t, server)]
  other.socket.write('SETRANGE big 999999 x\r\n')
  await other.receives(':1000000')
  slow.socket.pause().end('GET big\r\n'.repeat(100))
  other.socket.write('PING\r\n')
  await other.receives('+PONG')
  await once(slow.socket.resume(), 'close')
  assert.equal(slow.text.length, 100 * '$1000000\r\n\r\n'.length + 100_000_000)
})

test('during an endless script others get BUSY and can kill it', async t => {
  const server = await startRedstep(t)
  const [caller, other] = [await rawClient(t, server), await rawClient(t, server)]
  caller.socket.write('CONFIG SET busy-reply-threshold 10\r\nEVAL "while true do end" 0\r\nPING\r\n')
  await until(() => other.socket.write('PING\r\n') && other.text.includes('-BUSY'))
  other.socket.write('SCRIPT KILL\r\n')
  await caller.receives('+PONG')
  assert.match(caller.text, /^\+OK\r\n-ERR Script killed by user.*\r\n\+PONG\r\n$/)
})

test('time is real: a key expires while nobody sends anything', async t => {
  const server = await startRedstep(t)
  const client = await rawClient(t, server)
  client.socket.write('TIME\r\nCONFIG SET notify-keyspace-events Ex\r\nSET k v PX 200\r\nSUBSCRIBE __keyevent@0__:expired\r\n')
  await client.receives('expired\r\n$1\r\nk\r\n')
  assert.ok(Math.abs(client.text.split('\r\n')[2] - Date.now() / 1000) < 200)
})

test('a virtual clock moves only on request, and a real one does so too', async t => {
  for (const clock of ['virtual', 'real']) {
    const server = await startRedstep(t, '--clock', clock)
    const [waiter, tester] = [await rawClient(t, server), await rawClient(t, server)]
    waiter.socket.write('SET k v PX 5000000\r\nBLPOP q 3600\r\n')
    await untilBlocked(tester, 1)
    tester.socket.write('REDSTEP ADVANCE 3600000\r\nPTTL k\r\nECHO done\r\n')
    await Promise.all([waiter.receives('*-1\r\n'), tester.receives('done')])
    const left = Number(tester.text.match(/\+OK\r\n:(\d+)/)[1])
    assert.ok(clock === 'virtual' ? left === 1_400_000 : left <= 1_400_000 && left > 0, `${clock}: ${left}`)
  }
})

test('with --requirepass a client signs in first', async t => {
  const client = await rawClient(t, await startRedstep(t, '--requirepass', 'two words'))
  client.socket.write('PING\r\nAUTH "two words"\r\nPING\r\n')
  await client.receives('-NOAUTH Authentication required.\r\n+OK\r\n+PONG\r\n')
})

test('subscribers that never read are dropped, as Redis drops them', async t => {
  for (const server of [await startRedstep(t), await startRedis(t)]) {
    const publisher = await rawClient(t, server)
    for (let count = 0; count < 8; count++) {
      const subscriber = await rawClient(t, server)
      subscriber.socket.write('SUBSCRIBE c\r\n')
      await subscriber.receives(':1')
      subscriber.socket.pause()
    }
    const publish = `*3\r\n$7\r\nPUBLISH\r\n$1\r\nc\r\n$1000000\r\n${'x'.repeat(1_000_000)}\r\n`
    publisher.socket.write(`${publish.repeat(80)}INFO stats\r\n`)
    await publisher.receives('acl_access_denied')
    assert.match(publisher.text, /^(:8\r\n){32}.*:0\r\n\$.*client_output_buffer_limit_disconnections:8\r/s)
  }
})

test('a port in use is named, and SHUTDOWN ends the program', async t => {
  const server = await startRedstep(t)
  const { status, stderr } = run(PROGRAM, ['serve', '--port', String(server.port)])
  assert.equal(status, 1)
  assert.match(stderr, new RegExp(`cannot listen on 127.0.0.1:${server.port}`))
  const client = await rawClient(t, server)
  client.socket.write('SHUTDOWN NOSAVE\r\n')
  assert.deepEqual(await once(server.child, 'exit'), [0, null])
})
