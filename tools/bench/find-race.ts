// `findRace` beside frontrun on the same overselling programs. Every search runs in a fresh process.
import { execFileSync, spawnSync } from 'node:child_process'
import { constants } from 'node:os'
import { join } from 'node:path'
import { progress } from '../build/run.ts'
import { ROOT } from '../paths.ts'
import { printTable, rounded } from './measure.ts'

const LIMIT_SECONDS = 45
/** Time for a process to start and import its tool, which is not measured. */
const START_SECONDS = 30
/** The status of frontrun's launcher once its child's alarm has gone off. */
const ALARM_STATUS = 256 - constants.signals.SIGALRM
const CASES = [
  { program: 'naive', buyers: 4, stock: 2, outcome: 'broken' },
  { program: 'script', buyers: 3, stock: 2, outcome: 'safe' },
  { program: 'watch', buyers: 2, stock: 1, outcome: 'safe' },
  { program: 'naive', buyers: 10, stock: 5, outcome: 'broken' },
  { program: 'script', buyers: 5, stock: 3, outcome: 'safe' },
  { program: 'watch', buyers: 3, stock: 2, outcome: 'safe' },
]

export interface Sample {
  outcome: string
  runs: number
  seconds: number
  processorSeconds: number
}

/** Gives nothing if the search had to be ended. */
function takeSample(program: string, args: string[]): Sample | undefined {
  const timeout = (LIMIT_SECONDS + START_SECONDS) * 1000
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', timeout, killSignal: 'SIGKILL' })
  if (status === ALARM_STATUS || (error && 'code' in error && error.code === 'ETIMEDOUT')) return undefined
  if (status !== 0) throw error ?? new Error(`${args.join(' ')} failed\n${stderr}`)
  return JSON.parse(stdout) as Sample
}

function cells(sample: Sample | undefined, expected: string): string[] {
  if (!sample || sample.seconds > LIMIT_SECONDS) return [`none in ${LIMIT_SECONDS} s`, '', '', '']
  const { outcome, runs, seconds, processorSeconds } = sample
  const wrong = outcome !== expected && outcome !== 'unknown'
  return [wrong ? `${outcome}, WRONG` : outcome, runs.toLocaleString('en'), rounded(seconds), rounded(processorSeconds)]
}

export function reportFindRace(redisPort: number): void {
  const bin = execFileSync('bash', ['tools/bench/frontrun/install.sh'], { cwd: ROOT, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim()
  const tools = {
    findRace: (args: string[]) => takeSample(process.execPath, [join(import.meta.dirname, 'find-race-sample.ts'), ...args]),
    frontrun: (args: string[]) => takeSample(join(bin, 'frontrun'), [join(bin, 'python'), join(import.meta.dirname, 'frontrun/oversell.py'), ...args, `${redisPort}`]),
  }
  const rows = []
  for (const { program, buyers, stock, outcome } of CASES) {
    const label = `${program}, stock ${stock}, ${buyers} buyers`
    progress(label)
    for (const [name, search] of Object.entries(tools)) rows.push([label, name, ...cells(search([program, `${buyers}`, `${stock}`, `${LIMIT_SECONDS}`]), outcome)])
  }
  printTable('Finding races in unchanged code', ['Overselling', 'Tool', 'Verdict', 'Runs', 'Seconds', 'Processor seconds'], rows)
}
