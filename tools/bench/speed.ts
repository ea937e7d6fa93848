// Every sample runs in a fresh process, and the engines take turns within each round.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { progress } from '../build/run.ts'
import { ENGINES } from './engines.ts'
import { median, printTable, rounded } from './measure.ts'

const ROUNDS = Number(process.env.ROUNDS ?? 5)

/** How many times as fast as which peer Redstep aims to be. */
const TARGETS: Record<string, [number, string]> = {
  'Import to first EVAL, ms': [1, 'js-redis-server'],
  'SET/GET': [1.5, 'ioredis-mock'],
  'RPUSH/LPOP': [1.5, 'ioredis-mock'],
  'EVAL limiter': [8, 'js-redis-server'],
  'EVAL 100k loop': [0.85, 'redis'],
  'ZADD 10k': [500, 'ioredis-mock'],
  'ZRANGEBYSCORE 10k': [500, 'ioredis-mock'],
}

type Sample = Record<string, number>

export function reportSpeed(redisPort: number): void {
  const engines = Object.keys(ENGINES)
  const samples = new Map(engines.map(engine => [engine, [] as Sample[]]))
  for (let round = 1; round <= ROUNDS; round++) {
    progress(`Speed, round ${round} of ${ROUNDS}`)
    for (const [engine, taken] of samples) taken.push(takeSample(engine, redisPort))
  }

  const rows = Object.keys(samples.get('redstep')![0]!).map(work => {
    const figure = (engine: string) => median(samples.get(engine)!.map(sample => sample[work]!))
    const cells = [work, ...engines.map(engine => rounded(figure(engine)))]
    if (!TARGETS[work]) return [...cells, '', '']
    const [target, peer] = TARGETS[work]
    const ratio = work.endsWith(', ms') ? figure(peer) / figure('redstep') : figure('redstep') / figure(peer)
    return [...cells, `${rounded(ratio)}× ${peer}`, `${target}×, ${ratio >= target ? 'met' : 'MISSED'}`]
  })
  printTable(`Commands a second, median of ${ROUNDS} rounds`, ['Work', ...engines, 'Ratio', 'Target'], rows)
}

function takeSample(engine: string, redisPort: number): Sample {
  const args = [join(import.meta.dirname, 'speed-sample.ts'), engine, String(redisPort)]
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 120_000 })) as Sample
}
