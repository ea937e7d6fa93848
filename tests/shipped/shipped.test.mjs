// The transcripts and the race finder's enumerated cases, on the very modules that are in dist/.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { globSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { moduleFiles } from '../../tools/build/wasm.ts'
import { CARGO_TARGET, DIST, ROOT } from '../../tools/paths.ts'

const TRANSCRIPTS = globSync('tests/transcripts/*.redis', { cwd: ROOT }).sort()
/** The same selection as the part `native`, so that nothing is compiled twice. */
const CARGO_TEST = ['test', '--locked', '--workspace', '--exclude', 'redstep-web', '--exclude', 'redstep-worker']

function run(program, args, variables = {}) {
  const options = { cwd: ROOT, encoding: 'utf8', env: { ...process.env, ...variables }, maxBuffer: 1 << 26 }
  const { status, stdout, stderr } = spawnSync(program, args, options)
  assert.equal(status, 0, stdout + stderr)
  return stdout
}

run('cargo', [...CARGO_TEST, '--no-run'])
const transcript = (...args) => run(join(CARGO_TARGET, 'debug/transcript'), args)

const worker = await import(pathToFileURL(moduleFiles('worker', 'release').glue))
worker.initSync({ module: execFileSync('xz', ['-dc', ...globSync(join(DIST, 'site/**/worker.wasm.bin'))], { maxBuffer: Infinity }) })

test("the transcripts pass on the npm package's engine", () => {
  assert.ok(TRANSCRIPTS.length > 30)
  transcript('check', '--module', join(DIST, 'package/redstep.wasm'), ...TRANSCRIPTS)
})

test("the site's worker answers the transcripts as the native engine does", () => {
  assert.throws(() => worker.checkLesson('format = 1\n[[page]]\ntext = "a"\ndo = ["> PING"]\nreplies = ["PING"]'))
  for (const path of TRANSCRIPTS) {
    const lesson = transcript('lesson', path)
    assert.match(lesson, /replies = \[./)
    try {
      worker.checkLesson(lesson)
    } catch (problems) {
      assert.fail(`${path}: ${JSON.stringify(problems)}`)
    }
  }
})

function verdictOf(saved) {
  const session = worker.WorkerSession.start()
  session.handle({ Open: { name: '', run: saved, hold: false } })
  for (let message = session.handle('FindRace'); ; message = session.work()) {
    const verdict = message.Update.changes.find(change => change.Race)?.Race.verdict
    if ((verdict && verdict !== 'Running') || !session.hasWork()) {
      session.free()
      return verdict
    }
  }
}

test("the site's race finder agrees with plain enumeration and with the oracle", t => {
  const folder = mkdtempSync(join(tmpdir(), 'redstep-'))
  t.after(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'enumerated')
  run('cargo', [...CARGO_TEST, '--lib', 'the_race_finder_agrees_with'], { REDSTEP_ENUMERATED: file })
  const cases = readFileSync(file, 'utf8').trim().split('\n\n')
  assert.ok(cases.length > 200)
  for (const text of cases) {
    const [expected, ...saved] = text.split('\n')
    assert.equal(verdictOf(saved.join('\n')), expected, text)
  }
})
