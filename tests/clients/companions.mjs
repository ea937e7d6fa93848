// Runs each Java companion of the course and its Lua twin in the same situations, to compare what they send.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Redis from 'ioredis'
import { parse, stringify } from 'smol-toml'
import { readLessons } from '../../tools/build/lessons.ts'
import { BUILD } from '../../tools/paths.ts'
import { HOST, PROGRAM, run, startRedstep, until } from '../cli/harness.mjs'

const FOLDER = join(BUILD, 'companions')

/** Every companion runs on its variant's own setup, and again after each of these, which lead into its other branches. */
const SITUATIONS = {
  'bounded-queue': ['SET redisson_bqs:{test-queue} 1', 'SET redisson_bqs:{test-queue} 0'],
  'cache-consistency': ['SET price 10', 'DEL price\nSET version 3'],
  'delay-orders': ['ZADD orderId 1700000000000 7 1700000090000 8'],
  limiter: ['SET hits 3\nSET attempts 3'],
  lock: ['SET lock other PX 1500'],
  oversell: ['SET goods:1 0', 'DEL goods:1'],
}

/** Frees a slot once a putter waits for one. */
const RESCUE = { 'bounded-queue': 'client:eval(scripts.poll, 2, "test-queue", "redisson_bqs:{test-queue}")' }

/** Prints each command that a program sends. Its other acts become ECHO, as in Companion.java. */
const spy = (who, rows) => `
local function spy(connection)
  return setmetatable({}, {__index = function(_, command) return function(_, ...)
    if command ~= "receive" then print("SENT" .. cjson.encode({"${who}", command, ...})) end
    return connection[command](connection, ...)
  end end})
end
local client, open, nap, sleeps, rows = spy(client), connect, sleep, 0, cjson.decode([[${JSON.stringify(rows)}]])
local function connect() return spy(open()) end
local function record(...) client:echo(table.concat({"record", ...}, " ")) end
local function sleep(seconds)
  sleeps = sleeps + 1
  if sleeps > 6 then error("enough", 0) end
  client:echo("sleep " .. seconds * 1000)
  nap(seconds)
end
local db = {
  get = function(_, key) client:echo("db get " .. key) return rows[key] end,
  set = function(_, key, value) client:echo("db set " .. key .. " " .. value) rows[key] = tostring(value) end,
}`

function* runsOf({ name, text }) {
  const lesson = parse(text)
  const params = Object.fromEntries(Object.entries(lesson.params ?? {}).map(([key, { value }]) => [key, value]))
  for (const variant of lesson.variant) {
    const setup = (variant.setup ?? lesson.setup ?? '').replace(/^#.*/gm, '').replace(/\$\{(\w+)\}/g, (_, key) => params[key])
    const shared = { params, scripts: { ...lesson.scripts, ...variant.scripts }, rows: { ...lesson.database } }
    for (const client of (variant.client ?? []).filter(({ companion }) => companion)) {
      for (const situation of ['', ...SITUATIONS[name]]) {
        const title = `${name}, ${variant.name}, ${client.name}, after '${situation}'`
        const rescue = client.program.includes('subscribe') && RESCUE[name]
        yield { ...shared, lesson: name, title, setup: `${setup}\n${situation}\n`, lua: client.program, java: client.companion.Java, rescue }
      }
    }
  }
}

/** What the Lua twin sends, each command after the name of its sender. */
function runLua({ params, scripts, rows, setup, lua, rescue }) {
  const twin = `${spy('twin', rows)}
    local ok, problem = pcall(function() ${lua} end)
    assert(ok or problem == "enough", problem)
    client:echo("end")`
  const client = [{ name: 'Twin', program: twin }]
  if (rescue) client.push({ name: 'Rescuer', program: `${spy('rescuer', rows)} nap(1) ${rescue}` })
  const file = join(FOLDER, 'twin.toml')
  writeFileSync(file, stringify({ format: 1, setup, params, scripts, variant: [{ name: 'twin', client }] }))
  const { stdout, stderr } = run(PROGRAM, ['run', file])
  const sent = [...stdout.matchAll(/prints: SENT(.*)/g)].map(([, words]) => JSON.parse(words).flat().map(String))
  const end = sent.findIndex(words => words.at(-1) === 'end')
  assert.ok(end > 0, stdout + stderr)
  return sent.slice(0, end + 1)
}

function javaCall({ params, scripts, rows, java }, port) {
  const numbers = Object.entries(params).map(([key, value]) => `int ${key} = ${value};`)
  const texts = Object.entries(scripts).map(([key, source]) => `String ${key.toUpperCase()}_SCRIPT = ${JSON.stringify(source)};`)
  const map = `Map.of(${Object.entries(rows).flat().map(word => JSON.stringify(word))})`
  return `run(${port}, ${map}, () -> {\n${[...numbers, ...texts].join('\n')}\n${java}});`
}

/** Jedis spells numbers and options its own way, and a script's white space means nothing. */
const plain = words => words.map(word => (/^[\d.E]+$/.test(word) ? String(Number(word)) : word.toLowerCase().replace(/\s+/g, ' ').trim()))

/** Starts a server for one run. Gives its port, and the list in which its commands will gather. */
async function watch(t, setup, expected) {
  const { port } = await startRedstep(t, '--clock', 'virtual')
  const rescuer = new Redis({ host: HOST, port })
  for (const line of setup.split('\n').filter(Boolean)) {
    await rescuer.call(...[...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word))
  }
  const monitor = await rescuer.monitor()
  t.after(() => [monitor, rescuer].forEach(connection => connection.disconnect()))
  for (const connection of [monitor, rescuer]) connection.on('error', () => {})
  const sent = []
  monitor.on('monitor', (_, words, source) => {
    if (source === 'lua' || /^(client|hello|info|redstep)$/i.test(words[0])) return
    // Jedis adds this by itself, although EXEC has unwatched everything.
    if (/^unwatch$/i.test(words[0]) && sent.at(-1)?.[0] === 'exec') return
    sent.push(plain(words.map(word => word.replaceAll('\\n', '\n'))))
    const [who, ...command] = expected[sent.length] ?? []
    if (who === 'rescuer') rescuer.call(...command)
  })
  return { port, sent }
}

/** `runJava` compiles and runs a source file. Gives the names of the lessons that have companions. */
export async function compareCompanions(t, runJava) {
  mkdirSync(FOLDER, { recursive: true })
  const runs = readLessons().flatMap(lesson => [...runsOf(lesson)])
  for (const one of runs) {
    one.expected = runLua(one)
    Object.assign(one, await watch(t, one.setup, one.expected))
  }
  const file = join(FOLDER, 'Companions.java')
  writeFileSync(file, `import java.util.*;
    import java.util.function.*;
    import redis.clients.jedis.*;
    import redis.clients.jedis.params.*;
    public class Companions extends redstep.Companion {
      public static void main(String[] arguments) {\n${runs.map(one => javaCall(one, one.port)).join('\n')}\n}
    }`)
  await runJava(file)
  for (const { title, expected, sent } of runs) {
    await until(() => sent.at(-1)?.at(-1) === 'end')
    assert.deepEqual({ title, sent }, { title, sent: expected.map(([, ...words]) => plain(words)) })
  }
  return [...new Set(runs.map(({ lesson }) => lesson))].sort()
}
