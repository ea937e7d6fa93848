import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'smol-toml'
import { readLessons } from '../../tools/build/lessons.ts'
import { ROOT } from '../../tools/paths.ts'
import { PROGRAM, run } from './harness.mjs'

const lessons = readLessons()
const pathOf = name => join(ROOT, `lessons/${name}.toml`)

/** Everything in a lesson that a reader sees as prose. */
function proseOf({ title, topic, summary, intro, params, variant, page, exercise, always = [], finally: last = [] }) {
  const properties = [...always, ...last, ...[...variant, exercise].flatMap(part => [...(part.always ?? []), ...(part.finally ?? [])])]
  const questions = page.flatMap(({ question }) => (question ? [question.prompt, question.explanation, ...question.choices] : []))
  return [
    ...[title, topic, summary, intro, exercise.task, ...exercise.hints, ...questions],
    ...Object.values(params ?? {}).map(({ label }) => label),
    ...variant.map(({ title }) => title),
    ...page.flatMap(({ title, text }, index) => (index ? [title, text] : [text])),
    ...properties.map(({ name }) => name),
  ]
}

test('the course has 24 lessons or more, in order', () => {
  assert.ok(lessons.length >= 24)
  assert.deepEqual(lessons.map(({ order }) => order), lessons.map((_, index) => index + 1))
})

for (const { name, text } of lessons) {
  test(`${name}: its claims hold, its starter fails and its solution passes`, () => {
    const { status, stdout, stderr } = run(PROGRAM, ['check', '--claims', pathOf(name)])
    assert.equal(status, 0, stdout + stderr)
  })

  test(`${name}: lists five wrong answers and two right ones, or more`, () => {
    const { wrong, right } = parse(text).exercise
    assert.ok(wrong.length >= 5 && right.length >= 2)
  })

  test(`${name}: has a question, hints and a solution, and all its prose in both languages`, () => {
    const lesson = parse(text)
    assert.ok(lesson.page.some(page => page.question) && lesson.exercise.hints.length && lesson.exercise.solution)
    for (const prose of proseOf(lesson)) {
      // A number or a command's name reads the same in both.
      if (typeof prose === 'string') assert.doesNotMatch(prose, /[a-z]/)
      else assert.ok(prose?.en && /\p{Script=Han}/u.test(prose.zh), `not translated: ${JSON.stringify(prose)}`)
    }
  })
}

for (const [name, correct] of Object.entries({ 'bounded-queue': 'script', 'delay-orders': 'checked', limiter: 'script', oversell: 'script' })) {
  test(`${name}: the race finder refutes the naive variant and proves the ${correct} one`, () => {
    const status = variant => run(PROGRAM, ['check', pathOf(name), '--variant', variant, '--seconds', '100']).status
    assert.deepEqual([status('naive'), status(correct)], [1, 0])
  })
}
