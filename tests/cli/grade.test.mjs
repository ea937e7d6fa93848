import assert from 'node:assert/strict'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { deflateSync } from 'node:zlib'
import { parse } from 'smol-toml'
import { ROOT } from '../../tools/paths.ts'
import { PROGRAM, run } from './harness.mjs'

const pathOf = name => join(ROOT, `lessons/${name}.toml`)

/** A file as docs/formats.md describes it, with whatever a student chose to put in it. */
function work(student, lines, header = 'redstep-work 1') {
  const saved = ['redstep-run 1', 'lesson any 0', 'tab exercise "" a a', 'seed 1', ...lines, 'end 0 0'].join('\n')
  return `${header}\nrun v1-${deflateSync(saved).toString('base64url')}\nstudent ${student}\n`
}
const fix = (student, program, ...more) => work(student, [`client Buyer 2 ${JSON.stringify(program)}`, ...more])

function grade(t, lesson, files, ...more) {
  const cwd = mkdtempSync(join(tmpdir(), 'redstep-grade-'))
  t.after(() => rmSync(cwd, { recursive: true }))
  for (const [name, contents] of Object.entries(files)) if (contents !== null) writeFileSync(join(cwd, name), contents)
  const { status, stdout, stderr } = run(PROGRAM, ['grade', pathOf(lesson), ...Object.keys(files), ...more], '', { cwd, encoding: 'utf8' })
  assert.deepEqual([status, stderr], [0, ''])
  const [header, ...rows] = stdout.trimEnd().split('\r\n')
  assert.equal(header, 'file,student,result,version,detail,lesson')
  return rows
}

function assertRows(rows, beginnings) {
  assert.deepEqual(rows.map((row, index) => row.slice(0, beginnings[index]?.length)), beginnings)
}

test("a fix is judged by the teacher's lesson, and a bad file costs only its row", t => {
  const { exercise, variant } = parse(readFileSync(pathOf('oversell'), 'utf8'))
  const [solution, starter] = [exercise.solution.programs.Buyer, variant[0].client[0].program]
  const good = fix('张伟', solution)
  const rows = grade(t, 'oversell', {
    good,
    notepad: `\uFEFF${fix('Zoë', solution).replaceAll('\n', '\r\n')}`,
    starter: fix('Ann', starter),
    idle: fix('Bo', ''),
    refuses: fix('Cy', 'client:get("goods:1")'),
    cheat: fix('Di', starter, 'setup "SET goods:1 99"', 'always a a "return true"'),
    endless: fix('Ed', 'while true do end'),
    cut: good.replace(/.{9}\nstudent/, '\nstudent'),
    binary: Buffer.from([0xff, 0xfe, 0, 1]),
    missing: null,
    newer: work('Flo', [], 'redstep-work 2'),
    older: `exercise 0000000000000000\n${good}`,
    formula: fix('=HYPERLINK("x", 1)', solution),
  })
  assert.match(rows[6], /^endless,Ed,(failed|undecided),/)
  assertRows(rows, [
    'good,张伟,passed,',
    'notepad,Zoë,passed,',
    'starter,Ann,failed,',
    'idle,Bo,failed,',
    'refuses,Cy,failed,',
    'cheat,Di,failed,',
    'endless,Ed,',
    'cut,张伟,unreadable,,This link or saved run is damaged',
    'binary,,unreadable,',
    'missing,,unreadable,',
    'newer,Flo,unreadable,,This work was saved by a newer version',
    'older,张伟,passed,other,"Made for another version',
    `formula,"'=HYPERLINK(""x"", 1)",passed,`,
  ])
})

test('a schedule is replayed, and one that meddles from a console fails', t => {
  const steps = (...clients) => clients.map(client => `step ${client}`)
  const rows = grade(t, 'first-steps', {
    race: work('Ann', steps(0, 1, 0, 1)),
    serial: work('Bo', steps(0, 0, 1, 1)),
    meddler: work('Cy', ['type 0 "SET visits 7"', ...steps(0, 0, 1, 1)]),
  })
  assertRows(rows, ['race,Ann,passed,', 'serial,Bo,failed,', 'meddler,Cy,failed,'])
})

test('a typo in a break exercise gives no mark, and a lesson may end in .toml.txt', t => {
  const lesson = readFileSync(pathOf('first-steps'), 'utf8').replace(/^holds = ('+|"+)\n?/m, '$&cuont() ')
  const serial = `lesson first-steps\n${work('Bo', ['step 0', 'step 0', 'step 1', 'step 1'])}`
  assertRows(grade(t, 'oversell', { 'First-steps.TOML.txt': lesson, serial }), ['serial,Bo,ungraded,,The lesson has a mistake that would decide the mark'])
})

test('each file is graded once, against its own lesson, unless the teacher overrules', t => {
  const files = { race: `lesson first-steps\n${work('Ann', ['step 0', 'step 1', 'step 0', 'step 1'])}`, idle: `lesson oversell\n${fix('Bo', '')}` }
  const marks = (...more) => grade(t, 'oversell', files, ...more).map(row => [row.split(',')[2], row.split(',').at(-1)].join())
  assert.deepEqual(marks(), ['ungraded,first-steps', 'failed,oversell'])
  assert.deepEqual(marks(pathOf('first-steps'), './race'), ['passed,first-steps', 'failed,oversell'])
  assert.deepEqual(marks('--force'), ['failed,oversell', 'failed,oversell'])
})

test('a lesson that cannot be read is bad input', () => {
  const { status, stdout, stderr } = run(PROGRAM, ['grade', pathOf('no-such-lesson'), 'any'])
  assert.deepEqual([status, stdout], [2, ''])
  assert.match(stderr, /no-such-lesson\.toml/)
})
