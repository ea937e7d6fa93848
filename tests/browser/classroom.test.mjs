import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { gunzipSync } from 'node:zlib'
import { LAST_SITE, ROOT } from '../../tools/paths.ts'
import { download, drop, fieldText, onDisk, paste } from './files.mjs'
import { browserTest, mainTest } from './harness.mjs'
import { press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const FIRST_EXAMPLE = /```toml\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/writing-lessons.md'), 'utf8'))[1]
const ANSWER = 'client:set("stock", 0)'
const FIX = `${FIRST_EXAMPLE}\n[exercise]\nkind = "fix"\ntask = "Sell one."\nsolution.programs.Buyer = '${ANSWER}'\n`
const BREAK = `${FIRST_EXAMPLE.replace('"Overselling"', '"Café </script> 课"')}\n[exercise]\nkind = "break"\ntask = "Oversell."\nsolution.do = ["step Buyer A", "step Buyer B", "step Buyer A", "step Buyer B"]\n`
const SINGLE_FILE = pathToFileURL(join(LAST_SITE, 'redstep.html')).href

const shows = (page, text) => see(page, '#app', text)
const goTo = (page, hash) => page.evaluate(hash => void (location.hash = hash), hash)
const lessonsIn = course => JSON.parse(gunzipSync(Buffer.from(/id="course" type="text\/plain">([^<]+)/.exec(course)[1], 'base64')))

async function openTeacher({ newPage, serve, t }, lessons = {}) {
  const page = await newPage()
  await page.goto(`${(await serve(siteWithLessons(t, lessons))).url}#/teacher`)
  await shows(page, 'Grade their work')
  return page
}

async function writeAnswer(page, code) {
  await press(page, 'Edit code')
  await page.locator('.cm-content').click()
  await page.evaluate(code => (document.execCommand('selectAll'), document.execCommand('insertText', false, code)), code)
  await press(page, 'Done editing')
}

async function handIn(page, student) {
  await press(page, 'Save my work')
  await page.locator('dialog[open] input').fill(student)
  await page.waitForFunction(end => document.querySelector('dialog[open] textarea').value.endsWith(end), {}, `student ${student}\n`)
  const work = await fieldText(page, 'My answer')
  await press(page, 'Close')
  return work
}

/** The CSV's file, student, result and lesson, once the summary says this. */
async function grades(page, summary, button = 'Download CSV') {
  await see(page, '[role="status"]', summary)
  const [, csv] = await download(page, button)
  const [header, ...rows] = csv.trimEnd().split('\r\n')
  assert.equal(header, '\uFEFFfile,student,result,version,detail,lesson')
  return rows.map(row => [...row.split(',').slice(0, 3), row.split(',').at(-1)].join())
}

mainTest('a teacher opens a lesson, hands it out and grades it, all from disk', async ({ newPage, t }) => {
  const teacher = await newPage()
  await teacher.goto(SINGLE_FILE)
  await shows(teacher, 'The course')
  await drop(teacher, { 'typo.toml': 'format = 1\ntitle = "x"\n  setpu = "PING"\n', 'wide.toml': Buffer.from('\uFEFFformat = 1', 'utf16le') })
  await shows(teacher, 'Line 3, column 3')
  await shows(teacher, 'UTF-16')
  await press(teacher, 'None')
  await drop(teacher, { 'Week 1.toml': `\uFEFF${BREAK.replaceAll('\n', '\r\n')}[[claim]]\nverdict = "broken"\n` })
  await shows(teacher, 'Week 1.toml has no mistakes')

  const [, course] = await download(teacher, 'Save as one HTML file')
  assert.deepEqual(lessonsIn(course).map(({ name, text }) => [name, /solution|claim/.test(text)]), [['week 1', false]])

  const student = await newPage()
  await student.goto(onDisk(t, course))
  await shows(student, 'Café </script> 课')
  await student.locator('.course-card').click()
  const unsolved = await handIn(student, '=李雷')
  await takeSteps(student, 'Step Buyer A', 'Step Buyer B', 'Step Buyer A', 'Step Buyer B')
  await shows(student, 'Solved')
  await press(student, 'Save my work')
  const [fileName, solved] = await download(student, 'Download: My answer')
  assert.equal(fileName, '=李雷-week 1.redstep')

  await teacher.bringToFront()
  await drop(teacher, { 'a.redstep': unsolved, 'photo.jpg': Buffer.from([0xff, 0xd8]), 'b.redstep': solved })
  assert.deepEqual(await grades(teacher, '1 of 3 passed.'), ["a.redstep,'=李雷,failed,week 1", 'photo.jpg,,unreadable,', "b.redstep,'=李雷,passed,week 1"])
  await teacher.reload()
  await shows(teacher, 'your file')
})

mainTest('work for two lessons is graded against each one, and again when they change', async context => {
  const page = await openTeacher(context)
  await drop(page, { 'fix.toml': FIX, 'break.toml': BREAK })
  await shows(page, 'your file: fix')
  await goTo(page, '#/lesson/fix')
  await writeAnswer(page, ANSWER)
  await press(page, 'Check my fix')
  await shows(page, 'Solved')
  const fix = await handIn(page, 'Ann')
  await goTo(page, '#/lesson/break')
  await shows(page, 'Oversell.')
  await takeSteps(page, 'Step Buyer A', 'Step Buyer B', 'Step Buyer A', 'Step Buyer B')
  const race = await handIn(page, 'Bo')

  await drop(page, [['ann', fix], ['ann', fix]])
  await see(page, '[role="status"]', 'counted once: 1')
  await paste(page, 'textarea[aria-label="Work sent as text"]', race.replace(/.{70}/g, '$&\n'))
  await press(page, 'Grade this text')
  const both = ['ann,Ann,passed,fix', 'pasted,Bo,passed,break']
  assert.deepEqual(await grades(page, '2 of 2 passed.'), both)

  await page.locator('.teacher-lessons [aria-label="Overselling"]').click()
  await press(page, '中文')
  assert.deepEqual(await grades(page, '2 份作业中有 2 份通过', '下载 CSV'), both)
  assert.deepEqual(await page.$$eval('.teacher-lessons input', boxes => boxes.map(box => box.checked)), [true, false])
  await press(page, 'English')

  await see(page, 'select[aria-label="Lesson for pasted"]', 'Overselling')
  await page.select('select[aria-label="Lesson for pasted"]', 'fix')
  assert.equal((await grades(page, '1 of 2 passed.'))[1], 'pasted,Bo,failed,fix')
  await page.select('select[aria-label="Lesson for pasted"]', '')
  await press(page, 'Remove')
  assert.equal((await grades(page, 'Without a mark: 1.'))[1], 'pasted,Bo,ungraded,break')
  await drop(page, { 'renamed.toml': BREAK })
  // The end of a lesson's check moves the table, which would make a click miss.
  await shows(page, 'renamed.toml has no mistakes')
  assert.equal((await grades(page, '2 of 2 passed.'))[1], 'pasted,Bo,passed,renamed')
  await drop(page, { 'fix.toml': FIX.replace('>= 0', '>= 1') })
  await see(page, '.callout.bad > strong', 'fix.toml')
  await see(page, 'td', 'Made for another version')
  assert.equal((await grades(page, '1 of 2 passed.'))[0], 'ann,Ann,failed,fix')

  await goTo(page, '#/lesson/fix')
  await see(page, '.notice', 'has changed')
  await see(page, '.listing', ANSWER)
})

browserTest('a lesson is said to have no mistakes only once all its claims are checked', async context => {
  const page = await openTeacher(context)
  const faulty = {
    'parameter.toml': FIX.replace('SET stock 1', 'SET stock ${seets}'),
    'property.toml': FIX.replace('tonumber(redis.call("GET", "stock"))', 'cuont("sale")'),
    'move.toml': `${FIX}[[page]]\ntext = "x"\ndo = ["step Buyer A", "step Buyer A", "step Buyer A"]\n`,
    'solution.toml': FIX.replace(ANSWER, 'client:decr("stock")'),
    'starter.toml': FIX.replace('count = 2', 'count = 1'),
  }
  await drop(page, { ...faulty, 'right.toml': FIX })
  await shows(page, 'right.toml has no mistakes')
  assert.deepEqual(await texts(page, '.callout.bad > strong'), Object.keys(faulty))

  const endless = readFileSync(new URL('fixtures/endless.toml', import.meta.url), 'utf8')
  await drop(page, { 'endless.toml': `${endless}\n[[claim]]\nverdict = "safe"\n` })
  await press(page, 'None')
  await press(page, 'Stop checking')
  await shows(page, 'has not been checked')
})

browserTest('a fix that is mended in its failed case is checked and handed in', async context => {
  const page = await openTeacher(context, { fix: `${FIX}[[exercise.case]]\nname = "no stock"\nsetup = "SET stock 0"\n` })
  await goTo(page, '#/lesson/fix')
  await writeAnswer(page, 'if client:incr("turn") == 1 then client:decr("stock") end')
  await press(page, 'Check my fix')
  await press(page, 'Step through it')
  await see(page, '.exercise', 'Back to my answer')
  await writeAnswer(page, ANSWER)
  await press(page, 'Back to my answer')
  await press(page, 'Check my fix')
  await see(page, '.judgement .assumption', 'No client crashes.')
  await press(page, 'Save my work')
  await page.waitForFunction(() => document.activeElement.matches('dialog[open] input'))
  await press(page, 'Close')
  await drop(page, { ann: await handIn(page, 'Ann') })
  assert.deepEqual(await grades(page, '1 of 1 passed.'), ['ann,Ann,passed,fix'])
})

browserTest('lessons take their order, and one file name holds two of them', async context => {
  const page = await openTeacher(context)
  const lesson = (title, order) => `format = 1\ntitle = "${title}"\norder = ${order}\n`
  const course = titles => page.waitForFunction(titles => [...document.querySelectorAll('.teacher-lessons a')].map(link => link.text).join() === titles, {}, titles)
  await drop(page, { 'lesson.toml': lesson('Locks', 2) })
  await course('Locks')
  await drop(page, { 'lesson.toml': lesson('Queues', 1) })
  await shows(page, 'is called “lesson-2”')
  await course('Queues,Locks')
  await drop(page, { 'lesson.toml': lesson('Queues', 3) })
  await shows(page, 'It replaced the lesson')
  await course('Locks,Queues')
  await press(page, 'Keep both')
  await course('Queues,Locks,Queues')
})

browserTest('each hand-out has storage of its own, and can fetch work from another', async ({ newPage, t }) => {
  const page = await newPage()
  await page.goto(`${SINGLE_FILE}#/teacher`)
  await see(page, '.teacher-lessons li')
  await drop(page, { 'secret.toml': BREAK })
  await shows(page, 'your file')
  await press(page, 'None')
  const weeks = []
  for (const lesson of [FIX, FIX.replace('Sell one.', 'Sell one again.')]) {
    await drop(page, { 'lesson.toml': lesson })
    await shows(page, weeks.length ? 'It replaced' : 'lesson.toml has no mistakes')
    weeks.push((await download(page, 'Save as one HTML file'))[1])
  }
  // Firefox keeps storage by path, so both weeks have the same one.
  const address = onDisk(t, weeks[0])
  await page.goto(address)
  await see(page, '.course-card')
  assert.deepEqual(await texts(page, '.course-title'), ['Overselling'])
  await page.locator('.course-card').click()
  await writeAnswer(page, ANSWER)
  await press(page, 'Check my fix')
  await shows(page, 'Solved')
  assert.ok(!(await texts(page, 'button')).includes('Show the solution'))

  writeFileSync(new URL(address), weeks[1])
  await page.goto('about:blank')
  await page.goto(address)
  await see(page, '.course-card')
  assert.deepEqual(await texts(page, '.course-card .chip'), [])
  await goTo(page, '#/work')
  const backup = gunzipSync(Buffer.from((await fieldText(page, 'Backup')).split('\n')[1], 'base64'))
  assert.match(new Map(JSON.parse(backup)).get('spare:lesson:lesson'), /client:set/, "a backup has the other week's work too")
  await goTo(page, '#/')
  await page.locator('.course-card').click()
  await see(page, '.listing', 'client:decr')
  await press(page, 'List the versions')
  await press(page, 'Open version 1')
  await see(page, '.listing', ANSWER)
})
