// Inputs that hang or crash a real server. With the default limits, each must end in an error or a
// killable BUSY, leave the data as it was, and let the next command be answered.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createEngine } from 'redstep'

const KILLED = /^ERR Script killed by user/
const LIMIT = /^REDSTEP /
const STOPPED = /^(ERR Script killed by user|REDSTEP )/
const script = source => ['EVAL', source, 0]

const CASES = {
  'an endless loop inside pcall': [script('pcall(function() while true do end end) return 1'), KILLED],
  'that pcall, repeated': [script('while true do pcall(function() while true do end end) end'), KILLED],
  'endless tail calls': [script('local function f() return f() end return f()'), KILLED],
  'a looping xpcall handler': [script('xpcall(error, function() while true do end end)'), KILLED],
  'endless looping coroutines': [
    script('while true do coroutine.resume(coroutine.create(function() while true do end end)) end'),
    KILLED,
  ],
  'endless commands': [script("while true do redis.call('GET', 'kept') end"), KILLED],
  recursion: [script('local function f() return 1 + f() end return f()'), /^ERR user_script:1: stack overflow/],
  'recursion through C': [script("local function f() return (('a'):gsub('a', f)) end return f()"), /stack overflow/],
  'a huge string.rep': [script("return #string.rep('x', 2^30)"), LIMIT],
  'endless doubling': [script("local s = 'x' while true do s = s .. s end"), LIMIT],
  'a backtracking pattern': [script("return string.rep('a', 40):find(string.rep('a*', 20) .. 'b')"), STOPPED],
  'a very long pattern': [script("return string.rep('a', 300000):find(string.rep('a?', 300000))"), LIMIT],
  'a cyclic reply': [script('local t = {} t[1] = t return t'), /REDSTEP |reached lua stack limit/],
  'a very deep reply': [script('local t = {} for i = 1, 1e5 do t = {t} end return t'), /REDSTEP |reached lua stack limit/],
  'a reply that doubles at each level': [script("local t = {'x'} for i = 1, 60 do t = {t, t} end return t"), STOPPED],
  'deep JSON': [script("return cjson.decode(string.rep('[', 1e5))"), /too many nested|REDSTEP /],
  'deep MessagePack': [script("return cmsgpack.unpack(string.rep('\\145', 1e5))"), /^(ERR|REDSTEP) /],
  'unpacking 9,000 values': [script('return unpack({}, 1, 9000)'), /too many results to unpack/],
  'filling memory through redis.call': [
    script("local s = string.rep('x', 1e6) for i = 1, 1e9 do redis.call('SET', i, s) end"),
    LIMIT,
  ],
  'SETRANGE past 512 MB': [['SETRANGE', 'k', 536870912, 'x'], /^ERR string exceeds maximum allowed size/],
  'SETRANGE just under 512 MB': [['SETRANGE', 'k', 536870911, 'x'], LIMIT],
  'a value of 65 MB': [['SET', 'k', new Uint8Array(65 * 2 ** 20)], LIMIT],
  'SRANDMEMBER of ten billion': [['SRANDMEMBER', 'set', -10000000000], LIMIT],
  'a pathological glob': [['KEYS', `${'a*'.repeat(50)}b`], /^$/],
  'a global assignment': [script('x = 1'), /Attempt to modify a readonly table/],
  'reaching for io': [script('return io'), /nonexistent global variable 'io'/],
  bytecode: [script("return select(2, loadstring('\\27Lua'))"), /unexpected symbol near 'char\(27\)'/],
}

/** The innermost first item of a reply, as text. */
function innermost(reply) {
  while (Array.isArray(reply)) reply = reply[0]
  return reply?.message ?? String(reply ?? '')
}

for (const [name, [command, expected]] of Object.entries(CASES)) {
  test(name, async t => {
    const engine = await createEngine()
    t.after(() => engine.close())
    const [a, b] = [engine.connect(), engine.connect()]
    await Promise.all([a.call('MSET', 'kept', 'safe', 'a'.repeat(100), ''), a.call('SADD', 'set', 'member')])

    const outcome = a.call(...command).then(innermost, innermost)
    await engine.advance(5000)
    if (/^BUSY/.test(await b.call('PING').catch(innermost))) assert.equal(await b.call('SCRIPT', 'KILL'), 'OK')
    assert.match(await outcome, expected)
    assert.equal(await a.call('GET', 'kept'), 'safe')
    assert.equal(await b.call(...script('return #string.rep("x", 1e6)')), 1e6)
  })
}

test('honest work fits the default limits', async () => {
  const connection = (await createEngine()).connect()
  assert.equal(await connection.call(...script('local n = 0 for i = 1, 3e7 do n = n + 1 end return n')), 3e7)
  assert.equal(await connection.call(...script("return #string.rep('x', 1e8)")), 1e8)
})
