// The native program that is measured: the one that REDSTEP_PROGRAM names, or else the build that becomes dist/bin/redstep.
import { join } from 'node:path'
import { run } from '../build/run.ts'
import { CARGO_TARGET } from '../paths.ts'

export const PROGRAM = process.env.REDSTEP_PROGRAM ?? join(CARGO_TARGET, 'release/redstep')

export function buildProgram(): void {
  if (!process.env.REDSTEP_PROGRAM) run('cargo', ['build', '--release', '--package', 'redstep-cli'])
}
