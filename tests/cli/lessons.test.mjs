// redstep run and redstep check, as authors and outside test suites use them.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { ROOT } from '../../tools/paths.ts'
import { PROGRAM, run } from './harness.mjs'

const OVERSELL = join(ROOT, 'lessons/oversell.toml')
const directory = mkdtempSync(join(tmpdir(), 'redstep-'))
after(() => rmSync(directory, { recursive: true }))

const redstep = (...args) => run(PROGRAM, args, '', { encoding: 'utf8' })

function lesson(program, rest = '') {
  const path = join(directory, 'lesson.toml')
  writeFileSync(path, `format = 1\n[[variant]]\nname = "a"\n[[variant.client]]\nname = "C"\nprogram = '${program}'\n${rest}`)
  return path
}

test('check exits with 0 for a proof, and with 1 and a schedule for a race', () => {
  const safe = redstep('check', OVERSELL, '--variant', 'script', '--param', 'stock=5', '--param', 'buyers=10')
  assert.equal(safe.status, 0)
  assert.match(safe.stdout, /Safe: every schedule was tried \(\d+ states\)/)
  const broken = redstep('check', OVERSELL, '--variant', 'naive')
  assert.equal(broken.status, 1)
  assert.match(broken.stdout, /4 +0\.000s +Buyer B +DECR goods:1 +-> +\(integer\) -1\n +breaks: Stock is never negative/)
  assert.equal(redstep('check', OVERSELL).status, 1)
})

test('check exits with 1 for an error or a stuck client', () => {
  assert.equal(redstep('check', lesson('client:nosuch()')).status, 1)
  assert.equal(redstep('check', lesson('client:blpop("q", 0)')).status, 1)
  assert.equal(redstep('check', lesson('client:blpop("q", 0)', 'daemon = true')).status, 0)
})

test('check exits with 2 for bad input, and says where', () => {
  const misspelt = redstep('check', lesson('', 'deamon = true'))
  assert.deepEqual([misspelt.status, misspelt.stdout], [2, ''])
  assert.match(misspelt.stderr, /lesson\.toml:7:1: Unknown key `deamon`\. Did you mean `daemon`\?/)
  for (const args of [[lesson('if')], [join(directory, 'missing.toml')], [directory], [OVERSELL, '--variant', 'none'], []]) {
    assert.equal(redstep('check', ...args).status, 2, args.join(' '))
  }
})

test('check exits with 3 at a bound or a budget', () => {
  assert.equal(redstep('check', lesson('while true do client:incr("n") end'), '--seconds', '1').status, 3)
  assert.equal(redstep('check', lesson('while true do end')).status, 3)
})

test('run prints a timeline that depends only on the seed', () => {
  const play = seed => redstep('run', OVERSELL, '--variant', 'script', '--seed', seed, '--param', 'stock=5', '--param', 'buyers=10')
  const timeline = ({ stdout }) => stdout.slice(stdout.indexOf('\n'))
  const first = play('1')
  assert.deepEqual([first.status, first.stderr, first.stdout.match(/records sale/g).length], [0, '', 5])
  assert.equal(play('1').stdout, first.stdout)
  assert.notEqual(timeline(play('2')), timeline(first))
})
