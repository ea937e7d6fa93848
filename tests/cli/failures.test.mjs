// What a dropped connection and a lagging replica mean, according to ioredis and real servers.
// Each story runs on those first. What they answer becomes a lesson's claim, which Redstep must bear out.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import Redis from 'ioredis'
import { HOST, PROGRAM, run, startRedis, until } from './harness.mjs'

const options = { timeout: 300_000 }
const LOST = 'the connection to Redis was lost'

// A program notes each reply that differs. Ports and offsets differ by design, and INFO has fewer fields.
const PRELUDE = String.raw`
local own, differences = connect(server), {}
local function flat(value)
  if type(value) ~= "table" then return tostring(value) end
  for position, item in ipairs(value) do value[position] = flat(item) end
  return table.concat(value, " ")
end
local function compare(real, name, ...)
  local ours = flat((select(2, pcall(own[name], own, ...))))
  -- ioredis gives only the count from this reply.
  if name == "subscribe" then ours = ours:match("%d+$") end
  local is_same = ours == real
  if name == "role" or name == "info" then
    local function shape(text) return (text:gsub("connected_slaves:1", "one"):gsub("%d+", "N")) end
    is_same = shape(ours) == shape(real) or name == "info"
    for line in ours:gmatch("[^\r\n]+") do is_same = is_same and shape(real):find(shape(line), 1, true) end
  end
  if not is_same then differences[#differences + 1] = name .. " gave " .. ours .. ", not " .. real end
end
`

function temporaryDirectory(t) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-failures-'))
  t.after(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }))
  return directory
}

/** Stands between its clients and a server. It can break their connections, or hold back what the server sends. */
async function startProxy(t, target) {
  const sockets = new Set()
  const upstreams = new Set()
  const proxy = {
    /** 'command' or 'reply': the next of these breaks the connection instead of arriving. */
    loses: null,
    cut() {
      proxy.loses = null
      sockets.forEach(socket => socket.destroy())
    },
    hold: () => upstreams.forEach(socket => socket.pause()),
    release: () => upstreams.forEach(socket => socket.resume()),
  }
  const server = createServer(client => {
    const upstream = connect(target.port, HOST)
    upstreams.add(upstream)
    for (const [from, to, what] of [[client, upstream, 'command'], [upstream, client, 'reply']]) {
      sockets.add(from.setNoDelay())
      from.on('data', chunk => (proxy.loses === what ? proxy.cut() : to.write(chunk)))
      from.on('close', () => to.destroy()).on('error', () => {})
    }
  }).listen(0, HOST)
  t.after(() => {
    proxy.cut()
    server.close()
  })
  await once(server, 'listening')
  return Object.assign(proxy, { port: server.address().port })
}

class Story {
  clients = []
  moves = []

  constructor(t, head = '') {
    Object.assign(this, { t, head })
  }

  /** A real client that reconnects but repeats nothing, and a program that will send the same commands. */
  async client(name, { port }, server) {
    const redis = new Redis(port, HOST, { maxRetriesPerRequest: 0, autoResubscribe: false, retryStrategy: () => 10 })
    redis.on('error', () => {})
    this.t.after(() => redis.disconnect())
    const lines = []
    this.clients.push({ name, server, lines })
    const isReady = () => until(() => redis.status === 'ready')
    await isReady()
    /** `moves` are what takes the program through the command. */
    const send = async (words, moves = ['step NAME']) => {
      this.moves.push(...moves.map(move => move.replace('NAME', name)))
      const flat = value => (Array.isArray(value) ? value.map(flat).join(' ') : String(value ?? 'nil'))
      const failure = error => (error.name === 'MaxRetriesPerRequestError' ? LOST : error.message)
      const reply = await redis.call(...words).then(flat, failure)
      lines.push(`compare(${[reply, ...words].map(word => JSON.stringify(String(word))).join(', ')})`)
      await isReady()
      return reply
    }
    return { redis, send, say: (line, moves) => send(line.split(' '), moves) }
  }

  check() {
    const client = ({ name, server, lines }) => `
[[variant.client]]
name = "${name}"
program = '''
local server = ${server ? `"${server}"` : 'nil'}${PRELUDE}${lines.join('\n')}
record("end", table.concat(differences, "; "))
'''`
    const lesson = `format = 1
${this.head}
[[variant]]
name = "story"
${this.clients.map(client).join('\n')}
[[claim]]
do = ${JSON.stringify([...this.moves, ...this.clients.map(({ name }) => `step ${name}`)])}
expect = 'return assert(count("end", "") == ${this.clients.length}, table.concat(values("end"), "; "))'
`
    const file = join(temporaryDirectory(this.t), 'story.toml')
    writeFileSync(file, lesson)
    const { status, stdout, stderr } = run(PROGRAM, ['check', '--claims', file])
    assert.equal(status, 0, stdout + stderr)
  }
}

test('a dropped connection does what it does to ioredis behind a proxy that cuts it', options, async t => {
  const server = await startRedis(t)
  const proxy = await startProxy(t, server)
  const story = new Story(t)
  const [app, other] = [await story.client('App', proxy), await story.client('Other', server)]
  const lose = (what, line) => {
    proxy.loses = what
    return app.say(line, [`lose ${what} NAME`])
  }
  const connections = flag => other.redis.client('LIST').then(list => list.split(`flags=${flag}`).length - 1)

  for (const client of [app, other]) await client.say('select 3')
  assert.equal(await lose('command', 'incr n'), LOST)
  assert.equal(await lose('reply', 'incr n'), LOST)
  assert.equal(await app.say('get n'), '1')

  for (const what of ['command', 'reply']) {
    await app.say('multi')
    await app.say('incr n')
    await lose(what, 'exec')
    await app.say('get n')
  }
  await app.say('multi')
  await lose('reply', 'incr n')
  assert.match(await app.say('exec'), /without MULTI/)

  await app.say('watch n')
  await lose('command', 'ping')
  await other.say('incr n')
  for (const line of ['multi', 'incr n']) await app.say(line)
  assert.equal(await app.say('exec'), '4', 'the WATCH went with the connection')

  const abandoned = app.say('blpop jobs 0', ['step NAME', 'cut NAME', 'step NAME'])
  await until(async () => (await connections('b')) === 1)
  proxy.cut()
  assert.equal(await abandoned, LOST)
  await until(async () => (await connections('b')) === 0)
  await other.say('rpush jobs first')
  await app.say('lpop jobs')

  proxy.loses = 'reply'
  const served = app.say('blpop jobs 0')
  await until(async () => (await connections('b')) === 1)
  await other.say('rpush jobs second', ['step NAME', 'cut App', 'step App'])
  assert.equal(await served, LOST)
  assert.equal(await other.say('llen jobs'), '0', 'the job is lost with the reply')

  await app.say('subscribe news')
  await other.say('publish news early', ['step NAME', 'cut App'])
  proxy.cut()
  await until(async () => (await connections('P')) === 0)
  assert.equal(await other.say('publish news late'), '0')
  story.check()
})

test('WAIT, ROLE, INFO and READONLY answer as a real primary and a lagging replica do', options, async t => {
  const primary = await startRedis(t, '--repl-diskless-sync-delay', '0', '--dir', temporaryDirectory(t))
  const link = await startProxy(t, primary)
  const replica = await startRedis(t, '--replicaof', HOST, String(link.port), '--dir', temporaryDirectory(t))
  const story = new Story(t, '[[server]]\nname = "main"\n[[server]]\nname = "copy"\nreplica_of = "main"')
  const writer = await story.client('Writer', primary, 'main')
  const idler = await story.client('Idler', primary, 'main')
  const reader = await story.client('Reader', replica, 'copy')
  async function catchUp() {
    link.release()
    await until(async () => /state=online,offset=(\d+),[^]*master_repl_offset:\1\r/.test(await idler.redis.info('replication')))
    await until(async () => (await reader.redis.role())[3] === 'connected')
    link.hold()
    story.moves.push('sync copy')
  }
  const TIMES_OUT = ['step NAME', 'wait', 'step NAME']

  await writer.say('set k 0')
  await catchUp()
  for (const client of [writer, reader]) for (const line of ['role', 'info replication']) await client.say(line)

  await writer.say('set k 1')
  assert.equal(await reader.say('get k'), '0')
  assert.equal(await writer.say('wait 1 20', TIMES_OUT), '0')
  await writer.say('wait 0 0')
  assert.equal(await idler.say('wait 1 0'), '1', 'WAIT is only for the writes of its own connection')
  await idler.say('set k 2 nx')
  await idler.say('wait 1 0')
  for (const line of ['multi', 'wait 1 0', 'exec']) await writer.say(line)
  assert.equal(await writer.send(['eval', 'redis.call("SET", "k", 1) return redis.call("WAIT", 1, 0)', 0]), '1', 'a script cannot wait')
  const waiting = writer.say('wait 1 0')
  await catchUp()
  story.moves.push('step Writer')
  assert.equal(await waiting, '1')
  await writer.say('wait 2 20', TIMES_OUT)

  await idler.say('publish news hello')
  await idler.say('wait 1 20', TIMES_OUT)
  const functions = 'redis.register_function("w", function() return 1 end) redis.register_function{function_name = "r", callback = function() return 2 end, flags = {"no-writes"}}'
  await writer.send(['function', 'load', `#!lua name=both\n${functions}`])
  const sha = await writer.send(['script', 'load', 'return 7'])
  await catchUp()

  assert.match(await reader.say('set k 3'), /^READONLY/)
  for (const line of ['get k', 'getex k', 'blpop q 1', 'flushall', 'set k', 'wait 1 1', 'publish c m', 'fcall w 0', 'fcall_ro w 0', 'fcall r 0', 'function flush', `evalsha ${sha} 0`, 'multi', 'del k', 'exec']) {
    await reader.say(line)
  }
  for (const script of ['return redis.call("SET", "k", 4)', 'return redis.pcall("DEL", "k")', '#!lua\nreturn 1', '#!lua flags=no-writes\nreturn redis.call("GET", "k")']) {
    for (const command of ['eval', 'eval_ro']) await reader.send([command, script, 0])
  }
  story.check()
})
