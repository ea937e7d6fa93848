// `redstep test`.
import assert from 'node:assert/strict'
import { globSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { ROOT } from '../../tools/paths.ts'
import { PROGRAM, run } from './harness.mjs'

const cwd = mkdtempSync(join(tmpdir(), 'redstep-test-'))
after(() => rmSync(cwd, { recursive: true }))
const PATH = join(cwd, 'a.md')

const fence = text => `\`\`\`redis\n${text}\n\`\`\`\n\n`

function check(text, ...flags) {
  writeFileSync(PATH, text)
  return { ...run(PROGRAM, ['test', ...flags, 'a.md'], '', { cwd, encoding: 'utf8' }), file: readFileSync(PATH, 'utf8') }
}

function assertPasses(text, replies) {
  const { status, stdout, stderr } = check(text)
  assert.deepEqual([status, stderr], [0, ''], stdout)
  assert.match(stdout, new RegExp(`compared ${replies} repl`))
}

test("the project's own examples are right", () => {
  const files = globSync(['*.md', 'docs/**/*.md', 'tests/sites/pages/*.md'], { cwd: ROOT })
  const { status, stdout, stderr } = run(PROGRAM, ['test', ...files], '', { cwd: ROOT })
  assert.deepEqual([status, stderr], [0, ''], stdout)
  assert.match(stdout, /compared \d\d+ replies/)
})

test('a difference is shown with its file and line', () => {
  const { status, stdout } = check(`# Lists\n\n${fence('> RPUSH q a b c\n(integer) 3\n> LRANGE q 0 -1\n1) "a"\n2) "x"\n3) "c"')}`)
  assert.equal(status, 1)
  assert.equal(
    stdout,
    `a.md:8: \`LRANGE q 0 -1\` gets another reply (- shown, + real):
    1) "a"
  - 2) "x"
  + 2) "b"
    3) "c"

Ran 1 example, compared 2 replies and found 1 difference.
`,
  )
})

test('nothing wrong slips through', () => {
  for (const text of [
    '> SET a 1\nOK\n> GET a',
    '> PING\nPONG\nPONG',
    '> PING\nPONG\nSETT a 1',
    '> SET a 1\nOK\n> TYPE a\nset',
    'SET a 1\nOK\nGET a\n"2"',
    '> BLPOP q 0\n1) "q"\n2) "a"',
    '> BLPOP q 0\n(nil)',
    '# redstep: hidden\nSETT a 1',
    '$ redis-cli INCR a\n(integer) 2',
  ]) {
    assert.equal(check(fence(text)).status, 1, text)
  }
})

test('what cannot be judged is a warning', () => {
  for (const [text, warning] of [
    [fence('SET a x\nINCR a'), /a\.md:3: warning: `INCR a` fails: \(error\) ERR value is not/],
    [fence('BLPOP q 0'), /a\.md:2: warning: .* never gets a reply/],
    [fence('Type this:\n> PING\nPONG'), /a\.md:2: warning: .* skipped/],
    [fence('> SET a bonjour\n> GET a\nhello'), /a\.md:2: warning: .* shows no reply/],
    [`<details>\n${fence('> PING\nWRONG')}`, /a\.md:2: warning: CommonMark sees no fence/],
  ]) {
    const { status, stderr } = check(text)
    assert.deepEqual([status, check(text, '--strict').status], [0, 1])
    assert.match(stderr, warning)
  }
})

test('an update never takes prose away', () => {
  for (const prose of ['Now we read it again:', '再读一次']) {
    const text = fence(`> SET a 1\nOK\n${prose}\n> GET a\n"2"`)
    const { status, stderr, file } = check(text, '--update')
    assert.deepEqual([status, file], [2, text])
    assert.match(stderr, /line 4 reads as prose/)
  }
})

test('groups share an engine in page order, and other fences share nothing', () => {
  const fences = [
    '# redstep: group=a hidden\nSET n 10',
    '# redstep: group=b\n> INCR n\n(integer) 1',
    '> INCR n\n(integer) 1',
    '> INCR n\n(integer) 1',
    '# redstep: group=a\n> SUBSCRIBE news\nReading messages... (press Ctrl-C to quit)\n1) "subscribe"\n2) "news"\n3) (integer) 1\n1) "message"\n2) "news"\n3) "hi"',
    '# redstep: group=a\n> INCR n\n(integer) 11\n> PUBLISH news hi\n(integer) 1',
  ]
  assertPasses(fences.map(fence).join(''), 6)
})

test('transcripts are read as terminals print them', () => {
  assertPasses(fence(`redis> EVAL "local a = 2\nreturn a > 1" 0 # it's true\n(integer) 1\n\n# next\nredis> SET a "x\nInvalid argument(s)\nredis> `), 2)
  assertPasses(fence('127.0.0.1:6379[2]> MULTI\nOK\n127.0.0.1:6379[2](TX)> MOVE a 2\nQUEUED\n127.0.0.1:6379[2](TX)> EXEC\n1) (error) ERR source and...'), 3)
  assertPasses(fence('> BLPOP q 0\n^C\n> 2 INCR n\n(integer) 1\n(integer) 2\n> INFO keyspace\n# Keyspace\ndb0:keys=1,...'), 3)
})

const indent = (margin, text) => text.replace(/^(?=.*\n)/gm, margin)
const PLACES = {
  'at the top': body => `\`\`\`redis\n${body}\`\`\``,
  'in tildes, with more words': body => `Text  \n~~~~ Redis title="a"\n${body}~~~~\n`,
  indented: body => indent('  ', `\`\`\`redis\n${body}\`\`\`\n`),
  'in a quote in a list': body => `1. Step\n\n${indent('   > ', `\`\`\`redis\n${body}\`\`\`\n`)}`,
  'in a list with tabs': body => `- Step\n\n${indent('\t', `\`\`\`redis\n${body}\`\`\`\n`)}`,
  'in MkDocs tabs': body => `!!! note\n    === "CLI"\n\n${indent('        ', `\`\`\`redis\n${body}\`\`\`\n`)}`,
  'never closed': body => `\`\`\`redis\n${body.trimEnd()}`,
  'after what only looks like one': body => `\`\`\`\`md\n${fence('> PING\nno')}\`\`\`\`\n<!--\n${fence('> PING\nno')}-->\n\n\`\`\`redis\n${body}\`\`\`\n`,
}

for (const [name, place] of Object.entries(PLACES)) {
  test(`--update changes only the replies of a fence ${name}`, () => {
    const wrong = '> RPUSH q 甲 b\n(integer) 9   # 长度\n\n> XADD s * a 1\n"...-0"  \n> GET none\n1) "a"\n2) "b"\n# why\n> LRANGE q 0 -1\n1) "..."\n> PING\n'
    const right = '> RPUSH q 甲 b\n(integer) 2   # 长度\n\n> XADD s * a 1\n"...-0"  \n> GET none\n(nil)\n# why\n> LRANGE q 0 -1\n1) "..."\n2) "b"\n> PING\nPONG\n'
    for (const save of [text => text, text => `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      assert.equal(check(save(place(wrong))).status, 1)
      const { status, stdout, stderr, file } = check(save(place(wrong)), '--update')
      assert.deepEqual([status, stderr, file], [0, '', save(place(right))])
      assert.match(stdout, /Updated 4 replies/)
    }
  })
}

test('--update fills in bare prompts, and leaves a right file untouched', () => {
  const { file } = check(fence('PING') + fence('> SET k v EX 9\n> BLPOP q 2\n> TTL k'), '--update')
  assert.equal(file, fence('PING') + fence('> SET k v EX 9\nOK\n> BLPOP q 2\n(nil)\n> TTL k\n(integer) 7'))
  const { mtimeMs } = statSync(PATH)
  assert.equal(run(PROGRAM, ['test', '--update', PATH]).status, 0)
  assert.equal(statSync(PATH).mtimeMs, mtimeMs)
})

test('bad input names its cause, and --update then writes nothing', () => {
  const stale = fence('> PING\nold')
  for (const [text, cause] of [
    [stale + fence('# redstep: grop=a\nPING'), /^a\.md:7: `grop=a` is not an option/],
    [stale + fence('PING\nSET a "b'), /^a\.md:8: Unbalanced quotes/],
    [fence('> EVAL "return redis.status_reply(\'```\')" 0\nold\n> PING\nPONG'), /Nothing was changed/],
    [stale.replaceAll('\n', '\r'), /CR alone/],
    [fence('# redstep: group=a\nPING').repeat(65), /at most 64 fences/],
    [Buffer.from(`\uFEFF${stale}`, 'utf16le'), /not UTF-8/],
  ]) {
    const { status, stderr } = check(text, '--update')
    assert.equal(status, 2)
    assert.match(stderr, cause)
    assert.deepEqual(readFileSync(PATH), Buffer.from(text))
  }
  const { status, stderr } = run(PROGRAM, ['test', 'none.md'], '', { cwd })
  assert.deepEqual([status, stderr.startsWith('none.md: ')], [2, true])
})
