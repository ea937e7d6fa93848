// Running a lesson: stepping, time travel, the clock, the race finder, exercises and sharing.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { browserTest, mainTest } from './harness.mjs'
import { atStep, chooseVariant, enterCommand, playToEnd, press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const fixture = name => readFileSync(new URL(`fixtures/${name}.toml`, import.meta.url), 'utf8')
const RACE = ['Step Buyer A', 'Step Buyer B', 'Step Buyer A', 'Step Buyer B']
const STRICT_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; img-src data:"

/** Opens one of this file's own lessons, under a strict Content-Security-Policy that it must not violate. */
async function openFixture({ newPage, serve, errors, t }, name) {
  const directory = siteWithLessons(t, { [name]: fixture(name) })
  const server = await serve(directory, { headers: { 'Content-Security-Policy': STRICT_POLICY } })
  const page = await newPage()
  await page.evaluateOnNewDocument(() =>
    addEventListener('securitypolicyviolation', event => reportError(new Error(`violated ${event.violatedDirective}`))),
  )
  await page.goto(`${server.url}#/lesson/${name}`)
  await see(page, '.controls')
  assert.deepEqual(errors, [])
  return { page, server }
}

async function setParameter(page, label, value) {
  await page.locator(`::-p-aria([name="${label}"][role="spinbutton"])`).click({ count: 3 })
  await page.keyboard.type(String(value))
  await page.keyboard.press('Enter')
}

mainTest('acting in the past starts a branch, and the old future can be restored', async context => {
  const { page } = await openFixture(context, 'shop')
  await takeSteps(page, ...RACE)
  await see(page, '.property.bad', 'broken at step 4')
  await see(page, '.step.broke', '-1')
  await see(page, '.client-locals', 'left = "1"')

  await press(page, 'Go back one step')
  await see(page, '.property.good', 'Stock is never negative')
  await page.focus('.scrubber input')
  await page.keyboard.press('Home')
  await atStep(page, 0)
  await page.keyboard.press('ArrowRight')
  await see(page, '.readout', 'step 1/4')

  await takeSteps(page, 'Crash Buyer A')
  await see(page, '.client.actor-0', 'crashed')
  await page.select('::-p-aria([name="Abandoned branches"])', 'Restore steps 2–4')
  await see(page, '.step.broke', 'DECR stock')
})

mainTest('the race finder refutes one variant and proves another, and they can be compared', async context => {
  const { page } = await openFixture(context, 'shop')
  await press(page, 'Find a race')
  await see(page, '.race', 'Race found')
  await see(page, '.property.bad', 'broken at step 4')

  await press(page, 'Compare variants')
  await see(page, '.compare .bad', 'Stock is never negative')
  await see(page, '.compare .good', 'No property broke')
  await see(page, '.compare-differs', 'EVAL')
  await page.keyboard.press('Escape')

  await press(page, 'Step through it')
  await see(page, '.readout', 'step 0/4')
  await chooseVariant(page, 'script')
  await press(page, 'Find a race')
  await see(page, '.race', 'No race')
  // The answers for other faults push the fields down as they come.
  await see(page, '.what-if')
  await page.waitForFunction(() => !document.querySelector('.race').textContent.includes('searching'))

  await setParameter(page, 'stock', 5)
  await see(page, '.string-value', '5')
  await setParameter(page, 'buyers', 10)
  await see(page, '.compact .client', 'Buyer J')
  await playToEnd(page)
  assert.equal((await texts(page, '.fact')).length, 5)
})

browserTest('a long search shows progress, leaves the console usable, and can be cancelled', async context => {
  const { page } = await openFixture(context, 'endless')
  await press(page, 'Find a race')
  await see(page, '.race', 'states so far')
  await enterCommand(page, 'ECHO meanwhile')
  await see(page, '.dock', '"meanwhile"')
  await press(page, 'Cancel')
  await see(page, '.race', 'No verdict')
  assert.equal((await texts(page, '.race'))[0].match(/no verdict/gi).length, 1)
})

browserTest('a long run draws only the rows near the viewport', async context => {
  const { page } = await openFixture(context, 'endless')
  await press(page, 'Next →')
  await atStep(page, 300)
  await see(page, '.step[aria-current] .step-number', '300')
  assert.ok((await texts(page, '.step')).length < 40)
  await page.$eval('.timeline-scroller', scroller => scroller.scrollTo(0, 0))
  await page.locator('.step[style*="--index: 1;"]').click()
  await atStep(page, 2)
})

mainTest('a guide asks before it tells, and its solution passes but does not mark the lesson done', async context => {
  const { page, server } = await openFixture(context, 'shop')
  assert.deepEqual(await texts(page, '.reveal'), [])
  await page.locator('.choice ::-p-text(zero)').click()
  await see(page, '.reveal', 'Not quite.')
  await see(page, '.choice.good', 'minus one')
  await press(page, 'Next: the damage →')
  await see(page, '.narration.bad', 'sold twice')

  await chooseVariant(page, 'script')
  await press(page, 'This page is about “naive”. Go back to it')
  await see(page, '.property.bad')

  await press(page, 'Next: the exercise →')
  await press(page, 'Check my fix')
  await see(page, '.guide .search', 'Not yet.')
  await press(page, 'Show hint 1 of 1')
  await see(page, '.hint', 'DECR answers')
  await press(page, 'Show the solution')
  await press(page, 'Check my fix')
  await see(page, '.guide .search', 'Solved')
  await page.goto(server.url)
  await see(page, '.course-card', 'started')
})

mainTest('clients ask for input, block and sleep, and the clock wakes them', async context => {
  const { page } = await openFixture(context, 'waiting')
  await takeSteps(page, 'Step Consumer')
  await see(page, '.client-wait', 'jobs')
  await page.locator('::-p-aria([name="Input for io.read"])').fill('订单 1')
  await page.keyboard.press('Enter')
  await see(page, '.client-state', 'sleeping')
  await takeSteps(page, '+1 s')
  await see(page, '.client-wait', '15 min left')
  await takeSteps(page, 'Next timer')
  await see(page, '.readout-clock', '15:00.0')
  await playToEnd(page)
  await see(page, '.client-printed', '订单 1')
})

browserTest("a stranger's prose stays text and makes no request", async context => {
  const { page, server } = await openFixture(context, 'hostile')
  await see(page, '.lesson-title', '<img src=title.png>')
  await see(page, '.lesson .prose', '<script>alert(1)</script>')
  assert.deepEqual(await texts(page, '.prose strong'), ['加粗。'])
  assert.deepEqual(await texts(page, '.prose :is(li, td)'), ['one wrapped', 'two', 'a', 'b'])
  assert.deepEqual(await page.$$eval('.lesson a', links => links.map(link => link.getAttribute('href'))), ['#/sandbox'])
  assert.equal(await page.$('#app :is(img, script, iframe)'), null)
  assert.deepEqual(server.requests.filter(path => path.includes('.png')), [])
})

browserTest('a link reproduces the run without its lesson, and a damaged one changes nothing', async context => {
  const { page } = await openFixture(context, 'shop')
  await takeSteps(page, ...RACE)
  await press(page, 'Share')
  const exported = name => page.locator(`textarea[aria-label="${name}"]`).filter(field => field.value !== '').map(field => field.value).wait()
  assert.match(await exported('Commands for redis-cli'), /GET stock[^]*DECR stock/)
  const link = await exported('Link')

  const elsewhere = await context.open(new URL(link).hash)
  await see(elsewhere, '.property.bad', 'broken at step 4')

  await page.bringToFront()
  await page.goto(link.slice(0, -20))
  await see(page, '[role="alert"]', 'link')
  await page.goBack()
  await see(page, '.property.bad', 'broken at step 4')
  await page.goto(link)
  await see(page, '.lesson', 'One item, two buyers.')
})

browserTest("the sandbox's clock follows real time until it is told not to", async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, 'SET fleeting 1 PX 300')
  await enterCommand(page, 'BLPOP nothing 0.5')
  await see(page, '.dock', '(nil)')
  await press(page, 'Real time')
  await enterCommand(page, 'EXISTS fleeting')
  await see(page, '.dock', '(integer) 0')
  await enterCommand(page, 'SET lasting 1 PX 5000')
  await press(page, '+1 s')
  await enterCommand(page, 'PTTL lasting')
  await see(page, '.dock', '(integer) 4000')
})
