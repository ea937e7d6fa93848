// Several servers, the database, threads, and the controls that make things fail.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { browserTest } from './harness.mjs'
import { atStep, enterCommand, press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const LESSON = readFileSync(new URL('fixtures/failures.toml', import.meta.url), 'utf8')
const [MAIN, COPY, DATABASE] = ['main', 'copy', 'Database'].map(name => `.server[aria-label="${name}"]`)

browserTest('each failure is made by hand, shows in the timeline, and is there after a reload', async ({ open, serve, t }) => {
  const site = await serve(siteWithLessons(t, { failures: LESSON }))
  const page = await open(`${site.url}#/lesson/failures`)
  await takeSteps(page, 'Choose 30 for Writer', 'Step Writer')
  await see(page, `${DATABASE} .key`, '30')
  await see(page, `${DATABASE} .server-load`, 'writes 1')
  assert.deepEqual(await texts(page, '.timeline .lane-head'), ['Writer', 'Reader', 'main', 'copy', 'Database'])

  await takeSteps(page, 'Lose the next command of Writer', 'Lose the next reply to Writer')
  await see(page, '.step[aria-current] .label.lost', '1 never arrives')
  await takeSteps(page, 'Step Writer', 'Step Writer', 'Deliver a write to copy')
  await see(page, '.timeline-remark', 'The version rises once')
  await see(page, '.client-wait', 'replicas')
  await see(page, `${COPY} .writes`, '1 behindINCR version')
  await see(page, `${COPY} .key.changed`, 'version')

  await takeSteps(page, 'Step Writer thread 2')
  await see(page, '.client-thread', 'waiting on jobs')
  await takeSteps(page, 'Cut connection 2 of Writer, to main', 'Step Writer thread 2', 'Evict cache')
  await see(page, '.client-printed', 'the connection to Redis was lost')
  await see(page, `${MAIN} .key.changed`, 'removed')

  await page.select('.console-server select', 'copy')
  await atStep(page, 12)
  await enterCommand(page, 'DEL version')
  await see(page, '.console .error', 'READONLY')
  await takeSteps(page, 'Fail over to copy')
  await see(page, '.step[aria-current]', '2 writes are lost')
  await see(page, `${MAIN}.failed`, 'now copy')
  await takeSteps(page, 'Step Writer', 'Restart copy')
  await see(page, '.client-state', 'crashed')
  await see(page, `${COPY} .keys-empty`)

  await page.reload()
  await atStep(page, 16)
  await press(page, 'Go back one step')
  await see(page, `${COPY} .key`, 'cache')
})

browserTest('servers, a database and failures are added in the editor, and show only then', async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, 'SET k 1')
  await see(page, '.key', 'k')
  assert.equal(await page.$('.server, .key-evict, .keys-head button, .console-server select'), null)

  await press(page, 'Edit code')
  await page.locator('.editor-servers summary').click()
  await press(page, 'Add a server')
  await page.locator('select[aria-label="Its primary"]').fill('Replica of main')
  await see(page, '.server', 'replica of main')
  const field = label => page.locator(`::-p-xpath(//label[starts-with(span, "${label}")]/input)`)
  await field('Server').fill('east')
  await see(page, '.server', 'replica of east')
  await field('A database').click()
  await press(page, 'Add a row')
  await field('Value').fill('张三')
  await see(page, `${DATABASE} .key`, '张三')
  await field('Evictions').fill('1')
  await see(page, '.key-evict')
  await press(page, 'Remove server 1')
  await page.waitForFunction(() => document.querySelectorAll('.server').length === 2)
  assert.deepEqual(await texts(page, '.server-name'), ['server1', 'Database'])
})

browserTest('an unused console follows a failover', async ({ open }) => {
  const page = await open('#/lesson/failover')
  await see(page, '.prompt', 'main>')
  await takeSteps(page, 'Fail over to copy')
  await see(page, '.prompt', 'copy>')
})
