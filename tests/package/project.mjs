// A project that has installed the packed package, as a user's would.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { DIST } from '../../tools/paths.ts'

export const NODE_20 = process.env.REDSTEP_NODE_20 ?? join(process.env.CONDA_PREFIX, '../node20/bin/node')

/** Installs the package in `directory`, and returns a function that runs a program there and gives its output. */
export async function installPackage(directory) {
  async function run(program, ...args) {
    // A test runner that finds NODE_TEST_CONTEXT reports to its parent, and never fails by itself.
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined, NEXT_TELEMETRY_DISABLED: '1' }
    const { stdout } = await promisify(execFile)(program, args, { cwd: directory, env, timeout: 300_000 }).catch(error => {
      assert.fail(`${error.message}\n${error.stdout}`)
    })
    return stdout
  }
  writeFileSync(join(directory, 'package.json'), '{ "type": "module" }')
  const archive = (await run('npm', 'pack', '--silent', join(DIST, 'package'))).trim()
  await run('npm', 'install', '--offline', '--no-audit', `./${archive}`)
  return run
}
