// Each language's tests get a server of their own, and find its port in REDSTEP_PORT.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { BUILD } from '../../tools/paths.ts'
import { startRedstep } from '../cli/harness.mjs'
import { compareCompanions } from './companions.mjs'

/** Runs a command in one language's folder, and gives all that it printed. */
async function run(t, folder, command, port) {
  const [program, ...args] = Array.isArray(command) ? command : command.split(' ')
  const env = { ...process.env, REDSTEP_PORT: port }
  const child = spawn(program, args, { cwd: join(import.meta.dirname, folder), env, signal: t.signal })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (output += chunk))
  const [status] = await once(child, 'close')
  assert.equal(status, 0, `${command}\n${output}`)
  return output
}

describe('client libraries', { concurrency: true, timeout: 900_000 }, () => {
  test('Java: Redisson, Jedis, and Spring Data Redis on Lettuce', async t => {
    const { port } = await startRedstep(t)
    assert.match(await run(t, 'java', 'mvn checkstyle:check test dependency:build-classpath', port), /Tests run: [1-9]\d*, .* Skipped: 0\n/)

    await t.test("the lessons' companions send what their Lua twins send", async t => {
      const classes = `${join(BUILD, 'java/test-classes')}:${readFileSync(join(BUILD, 'java/classpath'), 'utf8')}`
      const lessons = await compareCompanions(t, file => run(t, 'java', ['java', '-XX:TieredStopAtLevel=1', '-cp', classes, file]))
      assert.deepEqual(lessons, ['bounded-queue', 'cache-consistency', 'delay-orders', 'limiter', 'lock', 'oversell'])
    })
  })

  test('Go: go-redis', async t => {
    const { port } = await startRedstep(t, '--clock', 'virtual')
    assert.equal(await run(t, 'go', 'gofmt -d .'), '')
    await run(t, 'go', 'go vet')
    assert.match(await run(t, 'go', 'go test -count=1 -v', port), /--- PASS/)
  })

  test('Python: redis-py', async t => {
    const { port } = await startRedstep(t, '--clock', 'virtual')
    const bench = '../../../tools/bench'
    await run(t, 'python', `ruff check . ${bench}`)
    await run(t, 'python', `ruff check --select ANN ${bench}`)
    await run(t, 'python', `ruff format --check . ${bench}`)
    assert.match(await run(t, 'python', 'python -m unittest', port), /Ran [1-9]\d* tests/)
  })
})
