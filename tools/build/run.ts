import { spawnSync } from 'node:child_process'
import { ROOT } from '../paths.ts'

/** Runs a program in the checkout and shows its output. If it fails, it has said why, and the build ends. */
export function run(program: string, args: string[]): void {
  const { error, status } = spawnSync(program, args, { cwd: ROOT, stdio: ['ignore', 'inherit', 'inherit'] })
  if (status === 0) return
  console.error(`${program} failed${error ? `: ${error.message}` : ''}`)
  process.exit(1)
}

export function progress(message: string): void {
  console.error(`==> ${message}`)
}
