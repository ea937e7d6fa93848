import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { HOST, PROGRAM, run, startRedis, startRedstep, until } from './harness.mjs'

const LINES = String.raw`
SET greeting "hello\n\xff 中"
GET greeting
RPUSH l 1 2 3 4 5 6 7 8 9 'it\'s' ""
LRANGE l 0 -1
LRANGE none 0 -1

3 INCR n
0 INCR n
SET k "unbalanced
# not a comment
GET l
EVAL "return {1, {'a', {}, {false}}, {err='E x'}, {ok='fine'}}" 0
MULTI
HSET h a 1 b 2
HGETALL h
EXEC
SELECT 2
INFO nothing
INFO keyspace
SUBSCRIBE a b
GET k
PING
UNSUBSCRIBE a
RESET
EVAL "redis.setresp(3) return redis.call('hgetall', 'h')" 0
quit
PING
`
const RESP3_LINES = String.raw`HELLO 3
EVAL "return {{map={a={1,2}}}, {set={b=1}}, {double=1.5}, {map={}}, {set={}}, {map={c={1}}}}" 0
EVAL "redis.setresp(3) return {true, false, {verbatim_string={format='txt', string='a b'}}}" 0
GET none
`

/** HELLO's reply ends with facts about the server. */
const afterHello = ({ stdout }) => stdout.slice(stdout.indexOf('1) 1# "a"'))

test('the console, and redis-cli on redstep serve, print what redis-cli prints on Redis', async t => {
  const [redis, redstep] = [await startRedis(t), await startRedstep(t)]
  const redisCli = ({ port }, input) => run('redis-cli', ['-h', HOST, '-p', String(port), '--no-raw'], input)
  const expected = redisCli(redis, LINES)
  assert.match(expected.stdout, /^11\) ""$/m)
  assert.deepEqual(run(PROGRAM, [], LINES), expected)
  assert.deepEqual(run(PROGRAM, [], '\ufeff' + LINES.replaceAll('\n', '\r\n')), expected)
  assert.deepEqual(redisCli(redstep, LINES), expected)

  const expected3 = afterHello(redisCli(redis, RESP3_LINES))
  assert.match(expected3, /\(double\) 1\.5/)
  assert.equal(afterHello(run(PROGRAM, [], RESP3_LINES)), expected3)
  assert.equal(afterHello(redisCli(redstep, RESP3_LINES)), expected3)
})

test('bytes that are not UTF-8 pass through', () => {
  assert.equal(run(PROGRAM, [], Buffer.from('ECHO \xff\xfe', 'latin1')).stdout, '"\\xff\\xfe"\n')
})

test('a wait that nobody can end does not hang the console', () => {
  const input = 'SET short 1 EX 100\nSET long 1 EX 9000\nBLPOP q 3600\nEXISTS short\nBLPOP q 0\nEXISTS long\nMONITOR\nPING\n'
  const { status, stdout, stderr } = run(PROGRAM, [], input)
  assert.match(stdout, /^OK\nOK\n\(nil\)\n\(integer\) 0\n\(error\) REDSTEP .*\n\(integer\) 1\nOK\n$/)
  assert.deepEqual([status, stderr], [0, ''])
})

test('an endless script is an error, and its writes stay', () => {
  const { status, stdout, stderr } = run(PROGRAM, [], `EVAL "redis.call('set', 'k', 1) while true do end" 0\nGET k\n`)
  assert.match(stdout, /^\(error\) REDSTEP .*\n"1"\n$/)
  assert.deepEqual([status, stderr], [0, ''])
})

test('--eval reads a script from disk', t => {
  const cwd = mkdtempSync(join(tmpdir(), 'redstep-'))
  t.after(() => rmSync(cwd, { recursive: true }))
  writeFileSync(join(cwd, 'f.lua'), '\ufeff-- both\r\nreturn {KEYS[2], ARGV[1]}\r\n')
  assert.equal(run(PROGRAM, [], 'redis-cli --eval f.lua k1 k2 , a1', { cwd }).stdout, '1) "k2"\n2) "a1"\n')
})

test("in a terminal, a blog's transcript runs to its end and says what was skipped", async t => {
  const cwd = mkdtempSync(join(tmpdir(), 'redstep-'))
  writeFileSync(join(cwd, 'lib.lua'), "#!lua name=shop\nredis.register_function('f', function() return 1 end)\n")
  // `script` gives the program a terminal.
  const env = { ...process.env, HOME: cwd, TERM: 'xterm', LC_ALL: 'C.UTF-8' }
  const terminal = spawn('script', ['--quiet', '--command', `"${PROGRAM}"`, '/dev/null'], { cwd, env })
  t.after(() => (terminal.kill(), rmSync(cwd, { recursive: true })))
  let screen = ''
  terminal.stdout.setEncoding('utf8').on('data', text => (screen += text))
  await until(() => screen.includes('redstep>'))
  const pasted = '[2]> SUBSCRIBE c\n^C\n[2]> RPUSH q a # 从右边加入\n[2]> exit\n$ cat lib.lua | redis-cli -x FUNCTION LOAD\n[2]> LINDEX q -1'
  terminal.stdin.write(`\x1b[200~${pasted}\x1b[201~\r`)
  await until(() => screen.includes('were left out'))
  assert.match(screen, /"subscribe"[^]*\(integer\) 1[^]*"shop"[^]*"a"\r\n/)
})
