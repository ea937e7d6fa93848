/** What `cli/src/system/node.rs` needs from Node. */

export { readFileSync as readFile, writeFileSync as writeFile, writeSync as writeStream } from 'node:fs'

export function commandLine(): string[] {
  return ['redstep', ...process.argv.slice(2)]
}

export function setExitStatus(status: number): void {
  process.exitCode = status
}
