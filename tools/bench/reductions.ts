// Every variant of the models in tests/scale through the native `redstep check`, with and without each reduction.
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parse } from 'smol-toml'
import { progress } from '../build/run.ts'
import { ROOT } from '../paths.ts'
import { printTable, rounded } from './measure.ts'
import { buildProgram, PROGRAM } from './program.ts'

const MODELS = join(ROOT, 'tests/scale')
const REDUCTIONS = {
  Both: [],
  'No symmetry': ['--no-symmetry'],
  'No partial order': ['--no-partial-order'],
}

/** The verdict, states and seconds of a variant that has the default time to itself. */
function check(file: string, variant: string, flags: string[]): string[] {
  const start = performance.now()
  const args = ['check', file, '--variant', variant, '--json', '--no-what-if', ...flags]
  const { error, status, stdout, stderr } = spawnSync(PROGRAM, args, { encoding: 'utf8' })
  const seconds = (performance.now() - start) / 1000
  // Every model is safe, so the only other good end is 3, for no verdict.
  if (status !== 0 && status !== 3) throw error ?? new Error(`redstep ${args.join(' ')} ended with ${status}\n${stdout}${stderr}`)
  const { outcome, states } = JSON.parse(stdout) as { outcome: string; states: number }
  return [outcome, states.toLocaleString('en'), rounded(seconds)]
}

export function reportReductions(): void {
  buildProgram()
  const rows = []
  for (const name of readdirSync(MODELS).toSorted()) {
    const file = join(MODELS, name)
    for (const { name: variant } of parse(readFileSync(file, 'utf8')).variant as { name: string }[]) {
      const label = `${basename(name, '.toml')}, ${variant}`
      progress(label)
      for (const [reductions, flags] of Object.entries(REDUCTIONS)) rows.push([label, reductions, ...check(file, variant, flags)])
    }
  }
  printTable("The race finder's reductions, in the native program", ['Model', 'Reductions', 'Verdict', 'States', 'Seconds'], rows)
}
