import assert from 'node:assert/strict'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { gunzipSync } from 'node:zlib'
import { LAST_SITE, ROOT } from '../../tools/paths.ts'
import { browserTest } from './harness.mjs'

const LESSON = readFileSync(join(ROOT, 'lessons/first-steps.toml'), 'utf8').replace('"First steps"', '"Café </script> 课"')

const shows = (page, text) => page.waitForFunction(text => document.querySelector('#app').textContent.includes(text), {}, text)
const press = (page, name) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click()

function drop(page, files) {
  return page.evaluate(files => {
    const dataTransfer = new DataTransfer()
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
  }, Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]))
}

/** Presses a button, and gives the name and bytes of the file that it offers. */
async function download(page, button) {
  await page.evaluate(() => {
    const [blobs, create] = [new Map(), URL.createObjectURL]
    URL.createObjectURL = blob => {
      const address = create(blob)
      return blobs.set(address, blob) && address
    }
    window.offered = new Promise(resolve => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(blobs.get(this.href).arrayBuffer().then(bytes => [this.download, new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes)]))
      }
    })
  })
  await press(page, button)
  return page.evaluate(() => window.offered)
}

browserTest('a teacher opens a lesson, hands it out and grades it, all from disk', async ({ newPage, t }) => {
  const teacher = await newPage()
  await teacher.goto(pathToFileURL(join(LAST_SITE, 'redstep.html')).href)
  await shows(teacher, 'The course')
  await drop(teacher, { 'typo.toml': 'format = 1\ntitle = "x"\n  setpu = "PING"\n', 'wide.toml': Buffer.from('\uFEFFformat = 1', 'utf16le') })
  await shows(teacher, 'Line 3, column 3')
  await shows(teacher, 'UTF-16')
  await press(teacher, 'None')
  await drop(teacher, { 'Week 1.toml': `\uFEFF${LESSON.replaceAll('\n', '\r\n')}` })
  await shows(teacher, 'your file')

  const [, course] = await download(teacher, 'Save as one HTML file')
  const packed = JSON.parse(gunzipSync(Buffer.from(/id="course" type="text\/plain">([^<]+)/.exec(course)[1], 'base64')))
  assert.deepEqual(packed.map(({ name, text }) => [name, text.includes('solution')]), [['week 1', false]])

  const directory = mkdtempSync(join(tmpdir(), 'redstep-class-'))
  t.after(() => rmSync(directory, { recursive: true }))
  writeFileSync(join(directory, 'course.html'), course)
  const student = await newPage()
  await student.goto(pathToFileURL(join(directory, 'course.html')).href)
  await shows(student, 'Café </script> 课')
  await student.locator('.course-card').click()
  await press(student, 'Exercise')
  await press(student, 'Save my work')
  await student.locator('dialog[open] input').fill('=李雷')
  const [, unsolved] = await download(student, 'Download')
  await student.keyboard.press('Escape')
  for (const visitor of 'ABAB') await press(student, `Step Visitor ${visitor}`)
  await shows(student, 'Solved!')
  await press(student, 'Save my work')
  const [fileName, solved] = await download(student, 'Download')
  assert.equal(fileName, '=李雷-week 1.redstep')

  await teacher.bringToFront()
  await drop(teacher, { 'a.redstep': unsolved, 'photo.jpg': Buffer.from([0xff, 0xd8]), 'b.redstep': solved })
  await shows(teacher, '1 of 3 passed.')
  const [, csv] = await download(teacher, 'Download CSV')
  assert.deepEqual(csv.trimEnd().split('\r\n').map(row => row.split(',').slice(0, 4).join()), [
    '\uFEFFfile,student,result,version',
    "a.redstep,'=李雷,failed,same",
    'photo.jpg,,unreadable,',
    "b.redstep,'=李雷,passed,same",
  ])

  await drop(teacher, { 'week 1.toml': LESSON.replace('SET visits 0', 'SET visits 5') })
  await shows(teacher, 'week 1.toml has no mistakes')
  await drop(teacher, { 'c.redstep': solved })
  await shows(teacher, 'Made for another version')
  await teacher.reload()
  await shows(teacher, 'your file')
})
