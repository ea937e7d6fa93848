// Generated programs, judged three ways: by findRace, by plain enumeration of a model that shares no
// code with it and moves a millisecond at a time, and by the Lua race finder.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { findRace } from 'redstep/race'
import { ioredis, sleep } from './harness.mjs'

const [FIRST, CASES] = [Number(process.env.REDSTEP_RACE_SEED ?? 1), Number(process.env.REDSTEP_RACE_CASES ?? 16)]
const KEYS = ['a', 'b', 'r0', 'r1', 'r2']

/** A line with `needs` runs only if the latest reply was nil, or only if it was not. Each program ends by storing that reply. */
function generate(seed) {
  let state = (seed * 7_654_321) % 0x7fffffff
  const pick = (...items) => items[Math.floor(((state = (state * 48_271) % 0x7fffffff) / 0x7fffffff) * items.length)]
  const line = client => {
    const [key, time] = [pick('a', 'a', 'b'), pick(1, 2, 3)]
    const words = pick(
      ...[['GET', key], ['INCR', key], ['DEL', key], ['SET', key, client], ['SET', key, client, 'NX', 'PX', time]],
      ...[['SET', key, client, 'NX', 'PX', time], ['RPUSH', 'q', client], ['BLPOP', 'q', time], ['sleep', time]],
    )
    return { words, needs: pick(undefined, undefined, undefined, 'nil', 'value') }
  }
  const lengths = pick([3, 3], [2, 3], [2, 1, 2])
  const programs = lengths.map((length, client) => [...Array.from({ length }, () => line(client)), { words: ['STORE', `r${client}`] }])
  return { programs, explore: { crashes: pick(0, 0, 1), pauses: pick(false, true) }, pick }
}

const runs = ({ needs }, last) => !needs || (needs === 'nil') === (last === null)
/** Redis rounds a timeout up to whole milliseconds, and an exact one might be a hair over as a double. */
const blocking = milliseconds => (milliseconds - 0.25) / 1000

/** The values of KEYS at every possible end. */
function enumerate(programs, { crashes, pauses }) {
  const [ends, seen] = [new Set(), new Set()]
  function goOn(state, index) {
    const client = state.clients[index]
    do client.at++
    while (programs[index][client.at] && !runs(programs[index][client.at], client.last))
    const words = programs[index][client.at]?.words
    Object.assign(client, { is: !words ? 'gone' : words[0] === 'sleep' ? 'asleep' : 'ready', left: words?.[0] === 'sleep' ? words[1] : 0 })
  }
  function answer(state, index, last) {
    state.waiters = state.waiters.filter(waiter => waiter !== index)
    Object.assign(state.clients[index], { is: 'asleep', left: 0, last })
  }
  function step(state, index) {
    const { keys, queue, waiters } = state
    const client = state.clients[index]
    const [name, key, value, , , time] = programs[index][client.at].words
    if (client.is === 'blocked') answer(state, index, null)
    else if (client.is === 'asleep');
    else if (name === 'GET') client.last = keys[key]?.value ?? null
    else if (name === 'INCR') client.last = (keys[key] = { ...keys[key], value: `${Number(keys[key]?.value ?? 0) + 1}` }).value
    else if (name === 'DEL') client.last = `${Number(key in keys && delete keys[key])}`
    else if (name === 'STORE') keys[key] = { value: client.last ?? 'nil' }
    else if (name === 'SET' && time && key in keys) client.last = null
    else if (name === 'SET') [keys[key], client.last] = [{ value: `${value}`, left: time && time + 1 }, 'OK']
    else if (name === 'RPUSH') client.last = `${queue.push(`${value}`)}`
    else if (queue.length > 0) client.last = queue.shift()
    else return void waiters.push(index), Object.assign(client, { is: 'blocked', left: value })
    if (queue.length > 0 && state.waiters.length > 0) answer(state, state.waiters[0], queue.shift())
    goOn(state, index)
  }
  function tick(state) {
    for (const [key, entry] of Object.entries(state.keys)) if (entry.left && --entry.left === 0) delete state.keys[key]
    for (const [index, client] of state.clients.entries()) {
      if (client.left > 0) client.left--
      else if (client.is === 'blocked') answer(state, index, null)
    }
  }
  function visit(before, change) {
    const state = JSON.parse(before)
    change(state)
    const text = JSON.stringify(state)
    if (seen.has(text)) return
    seen.add(text)
    const live = [...state.clients.keys()].filter(index => state.clients[index].is !== 'gone')
    if (live.length === 0) return void ends.add(KEYS.map(key => state.keys[key]?.value ?? '-').join())
    const ready = live.filter(index => state.clients[index].left === 0)
    for (const index of ready) visit(text, state => step(state, index))
    if (pauses || ready.length === 0) visit(text, tick)
    for (const index of state.crashes < crashes ? live : []) {
      visit(text, state => {
        answer(state, index, null)
        state.clients[index].is = 'gone'
        state.crashes++
      })
    }
  }
  const first = { keys: {}, queue: [], waiters: [], crashes: 0, clients: programs.map(() => ({ at: -1, last: null })) }
  visit(JSON.stringify(first), state => programs.forEach((_, index) => goOn(state, index)))
  return ends
}

const inJavaScript = program => async redis => {
  let last = null
  for (const line of program) {
    const [name, key, ...rest] = line.words
    if (!runs(line, last)) continue
    if (name === 'sleep') await sleep(key)
    else if (name === 'STORE') await redis.set(key, last ?? 'nil')
    else if (name === 'BLPOP') last = (await redis.blpop(key, blocking(rest[0])))?.[1] ?? null
    else last = await redis.call(name, key, ...rest)
  }
}

function inLua(program) {
  const lines = program.map(({ words: [name, key, ...rest], needs }) => {
    const code = {
      sleep: `sleep(${key / 1000})`,
      STORE: `client:set("${key}", last or "nil")`,
      BLPOP: `last = (client:blpop("q", ${blocking(rest[0])}) or {})[2]`,
    }[name] ?? `last = client:${name.toLowerCase()}(${[key, ...rest].map(word => `"${word}"`)})`
    return needs ? `if ${needs === 'nil' ? 'not ' : ''}last then ${code} end` : code
  })
  return ['local last', ...lines].join('\n')
}

function checkInLua(programs, { crashes, pauses }, end) {
  const values = KEYS.map(key => `redis.call("GET", "${key}") or "-"`)
  const clients = programs.map((program, index) => `[[variant.client]]\nname = "C${index}"\nprogram = '''\n${inLua(program)}\n'''`)
  const property = `[[finally]]\nname = "p"\nholds = 'return table.concat({${values}}, ",") ~= "${end}"'`
  const head = `format = 1\ntitle = "t"\n[explore]\ncrashes = ${crashes}\npauses = ${pauses}\n[[variant]]\nname = "v"`
  writeFileSync('generated.toml', [head, ...clients, property].join('\n'))
  const { status, stderr } = spawnSync(process.env.REDSTEP_PROGRAM, ['check', 'generated.toml', '--seconds', '600'])
  return ['safe', 'broken'][status] ?? `status ${status}: ${stderr}`
}

for (let seed = FIRST; seed < FIRST + CASES; seed++) {
  const { programs, explore, pick } = generate(seed)
  test(`case ${seed}`, async t => {
    t.diagnostic(JSON.stringify({ explore, programs: programs.map(inLua) }))
    const race = { connect: ioredis, clients: programs.map(inJavaScript), explore, seconds: 600 }
    const read = async redis => (await redis.mget(KEYS)).map(value => value ?? '-').join()
    const ends = new Set()
    assert.equal((await findRace({ ...race, finally: async redis => void ends.add(await read(redis)) })).outcome, 'safe')
    assert.deepEqual(ends, enumerate(programs, explore))

    // An end that stalls allow, which these faults may or may not.
    const end = pick(...enumerate(programs, { crashes: 0, pauses: true }))
    const expected = ends.has(end) ? 'broken' : 'safe'
    if (ends.has(end)) assert.equal((await findRace({ ...race, finally: async redis => (await read(redis)) !== end })).outcome, 'broken')
    assert.equal(checkInLua(programs, explore, end), expected)
  })
}
