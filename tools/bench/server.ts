// What `redstep serve` costs beside redis-server, in processor time and memory rather than in waiting.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, readdirSync } from 'node:fs'
import { connect } from 'node:net'
import { promisify } from 'node:util'
import { Redis } from 'ioredis'
import { progress } from '../build/run.ts'
import { median, printTable, rounded } from './measure.ts'
import { buildProgram, PROGRAM } from './program.ts'
import { type RunningServer, endWithThisProcess, startRedis } from './redis-server.ts'

const HOST = '127.0.0.1'
const ROUNDS = 5
const COMMANDS = ['SET', 'GET', 'INCR', 'LPUSH', 'LPOP', 'SADD', 'HSET', 'ZADD', 'MSET', 'LRANGE_100']

type Work = (server: RunningServer, client: Redis) => Promise<number>

async function startRedstep(): Promise<RunningServer> {
  const child = spawn(PROGRAM, ['serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'ignore'] })
  endWithThisProcess(child)
  const [line] = (await once(child.stdout, 'data')) as [Buffer]
  return { child, port: Number(/:(\d+)/.exec(line.toString())![1]) }
}

/** The seconds that all of a server's threads spend on a processor during `work`. */
async function processorTime({ child }: RunningServer, work: () => Promise<unknown>): Promise<number> {
  const tasks = `/proc/${child.pid}/task`
  const spent = () => readdirSync(tasks).reduce((sum, id) => sum + parseInt(readFileSync(`${tasks}/${id}/schedstat`, 'utf8')), 0)
  const before = spent()
  await work()
  return (spent() - before) / 1e9
}

/** A row of medians, from a fresh server of each kind in turn. */
async function compare(name: string, work: Work): Promise<string[]> {
  progress(name)
  const samples: [number[], number[]] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    for (const [kind, start] of [startRedstep, startRedis].entries()) {
      const server = await start()
      const client = new Redis(server.port, HOST)
      samples[kind]!.push(await work(server, client))
      client.disconnect()
      server.child.kill('SIGKILL')
    }
  }
  const [ours, theirs] = [median(samples[0]), median(samples[1])]
  return [name, rounded(ours), rounded(theirs), `${(ours / theirs).toFixed(2)}×`]
}

async function pipeline(client: Redis, count: number, command: (index: number) => string[]): Promise<void> {
  const replies = await client.pipeline(Array.from({ length: count }, (_, index) => ['call', ...command(index)])).exec()
  for (const [error] of replies!) if (error) throw error
}

/** Stock Lua's hash looks at none of the bytes in which these differ. */
const readJson = (count: number): Work => async (server, client) => {
  const text = (id: number) => `${`{"name":"x","id":${100_000 + id},"text":"`.padEnd(518, 'x')}"}`
  await pipeline(client, count, id => ['RPUSH', 'texts', text(id)])
  return processorTime(server, async () => {
    if ((await client.eval("return #redis.call('lrange', 'texts', 0, -1)", 0)) !== count) throw new Error('wrong count')
  })
}

const loadLibraries = (count: number): Work => (server, client) => {
  const library = (id: number) => `#!lua name=l${id}\nredis.register_function('f${id}', function() return ${id} end)`
  return processorTime(server, () => pipeline(client, count, id => ['FUNCTION', 'LOAD', library(id)]))
}

const stallSubscribers: Work = async ({ child, port }, client) => {
  const subscribers = Array.from({ length: 8 }, () => connect(port, HOST).on('error', () => {}))
  for (const subscriber of subscribers) {
    subscriber.write('SUBSCRIBE c\r\n')
    await once(subscriber, 'data')
    subscriber.pause()
  }
  const message = Buffer.alloc(1 << 20)
  for (let count = 0; count < 600; count++) await client.publish('c', message)
  if ((await client.publish('c', message)) !== 0) throw new Error('a subscriber was not dropped')
  subscribers.forEach(subscriber => subscriber.destroy())
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1]) / 1024
}

/** Commands that read get keys to read, or elements to pop, first. */
const benchmark = (command: string): Work => async server => {
  const count = ['MSET', 'LRANGE_100'].includes(command) ? 50_000 : 300_000
  const send = (test: string) =>
    promisify(execFile)('redis-benchmark', `-h ${HOST} -p ${server.port} -q -P 16 -r 100000 -n ${count} -t ${test}`.split(' '))
  const filler = { GET: 'SET', LPOP: 'LPUSH' }[command]
  if (filler) await send(filler)
  // Before LRANGE, redis-benchmark sends as many LPUSHes.
  return ((await processorTime(server, () => send(command))) * 1e6) / count
}

export async function reportServer(): Promise<void> {
  buildProgram()
  const header = ['Redstep', 'Redis', 'Ratio']
  const rows = []
  for (const count of [20_000, 80_000]) rows.push(await compare(`A script reads ${rounded(count)} JSON strings, in seconds`, readJson(count)))
  for (const count of [12_500, 50_000]) rows.push(await compare(`FUNCTION LOAD of ${rounded(count)} libraries, in seconds`, loadLibraries(count)))
  rows.push(await compare('Eight subscribers that never read, in MB at the peak', stallSubscribers))
  printTable('The server under large work', ['Work', ...header], rows)

  const costs = []
  for (const command of COMMANDS) costs.push(await compare(command, benchmark(command)))
  printTable('Microseconds of processor time a command, in redis-benchmark -P 16', ['Test', ...header], costs)
}
