// Starts the built program, and real Redis to compare it with, on free loopback ports.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { DIST } from '../../tools/paths.ts'

export const HOST = '127.0.0.1'
export const PROGRAM = process.env.REDSTEP_PROGRAM ?? join(DIST, 'bin/redstep')
assert.ok(existsSync(PROGRAM), `${PROGRAM} is missing: run ./dev build`)

/** Runs a program to its end. Its output is read as Latin-1, which keeps every byte. */
export function run(program, args, input = '', options = {}) {
  const result = spawnSync(program, args, { input: Buffer.from(input), encoding: 'latin1', timeout: 120_000, ...options })
  assert.ifError(result.error)
  return { status: result.status, stdout: result.stdout, stderr: result.stderr }
}

async function start(t, program, args) {
  const child = spawn(program, args, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'inherit'] })
  t.after(() => child.kill('SIGKILL'))
  let log = ''
  child.stdout.on('data', chunk => (log += chunk))
  await until(() => {
    assert.equal(child.exitCode, null, log)
    return /Ready to accept connections.*\n/.test(log)
  })
  return { child, log }
}

export async function startRedstep(t, ...options) {
  const { child, log } = await start(t, PROGRAM, ['serve', '--port', '0', ...options])
  return { child, host: HOST, port: Number(log.match(/:(\d+)/)[1]) }
}

export async function startRedis(t, ...options) {
  const probe = createServer().listen(0, HOST)
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  await start(t, 'redis-server', ['--bind', HOST, '--port', String(port), '--save', '', ...options])
  return { host: HOST, port }
}

export async function until(condition) {
  const deadline = Date.now() + 120_000
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`)
    await setTimeout(10)
  }
}

/** A socket that gathers what it receives in `text`. */
export async function rawClient(t, { port }) {
  const socket = connect({ host: HOST, port, noDelay: true })
  t.after(() => socket.destroy())
  await once(socket, 'connect')
  const client = { socket, text: '', receives: expected => until(() => client.text.includes(expected)) }
  socket.setEncoding('latin1')
  socket.on('data', chunk => (client.text += chunk))
  // A server may hang up on bad input before it has read all of it.
  socket.on('error', () => {})
  return client
}
