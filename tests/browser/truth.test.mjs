// What the page says agrees with what has happened: narration, names, verdicts, progress and drawings.
import assert from 'node:assert/strict'
import { browserTest } from './harness.mjs'
import { atStep, chooseVariant, enterCommand, playToEnd, press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const BUYER = `local left = client:get("stock")
if tonumber(left) > 0 then
  client:decr("stock")
  record("sale")
end
`

const shop = exercise => `
format = 1
title = "Shop"
setup = "SET stock \${stock}"
params.stock = { value = 1, label = "Stock" }
names.zh = { Buyer = "买家", sale = "售出" }
[[variant]]
name = "naive"
[[variant.client]]
name = "Buyer"
count = 2
program = '''
${BUYER}'''
companion.Java = '''
// Two round trips.
String left = jedis.get("stock"); // @1
if (Integer.parseInt(left) > 0) {
    jedis.decr("stock"); // @3
    record("sale"); // @4
}
'''
[[variant.client]]
name = "Auditor"
program = 'client:get("stock")'
[[always]]
name = "Stock is never negative"
holds = 'return tonumber(redis.call("GET", "stock")) >= 0'
[[page]]
text = "One item is left."
[exercise]
task = "Go."
${exercise}
`
const FIX = shop(`kind = "fix"\nedit = ["Buyer"]\nsolution.programs.Buyer = 'client:get("stock")'`)
const BREAK = shop('kind = "break"\nsolution.do = ["step Buyer A", "step Buyer B", "run Buyer A", "run Buyer B"]')

async function openLesson({ open, serve, t }, text, visitor) {
  const site = await serve(siteWithLessons(t, { shop: text }))
  return { page: await open(`${site.url}#/lesson/shop`, visitor), site }
}

async function replaceCode(page, code) {
  await page.locator('.cm-content').click()
  await page.keyboard.down('Control')
  await page.keyboard.press('a')
  await page.keyboard.up('Control')
  await page.keyboard.type(code)
}

async function progressIs(page, word) {
  await page.locator('.menu summary').click()
  await see(page, '.menu-list [aria-current]', word)
  await page.keyboard.press('Escape')
}

const gone = (page, selector) => page.waitForSelector(selector, { hidden: true })

browserTest('narration, a verdict and a refusal each go when what they describe does', async context => {
  const { page } = await openLesson(context, FIX)
  await press(page, 'Find a race')
  await see(page, '.race', 'Race found')
  await page.locator('.parameter input').click({ count: 3 })
  await page.keyboard.type('5\n')
  await Promise.all([gone(page, '.narration'), gone(page, '.race')])
  await press(page, 'This page is about other settings. Go back to them')
  await see(page, '.narration', 'One item is left')
  await see(page, '.string-value', '1')

  await press(page, 'Edit Auditor')
  await replaceCode(page, 'if')
  await see(page, '.code-error')
  await press(page, 'Find a race')
  await see(page, '.notice', 'Nothing runs until')
  await replaceCode(page, 'client:ping()')
  await gone(page, '.notice.bad')

  await press(page, 'Setup')
  await replaceCode(page, 'flushall')
  await see(page, '.cm-tooltip-autocomplete', 'FLUSHALL')
  await page.keyboard.type('\n1')
  assert.deepEqual(await texts(page, '.cm-line'), ['flushall', '1'])
})

browserTest('a proof says what other faults would do, one click shows it, and that verdict goes with its run', async context => {
  const { page } = await openLesson(context, `
format = 1
setup = "SET n 0"
finally = [{ name = "Both count", holds = 'return redis.call("GET", "n") == "2" and count("never") == 0' }]
variant = [{ name = "v", client = [{ name = "Counter", count = 2, program = 'client:incr("n")' }] }]`)
  await press(page, 'Find a race')
  await see(page, '.race .search-title', 'No race')
  await see(page, '.search-warning', 'never')
  await see(page, '.what-if.good', 'stall')
  await press(page, 'Show me: If a client may crash')
  await see(page, '.race .search-title', 'Race found')
  await see(page, '.client-state', 'crashed')
  await see(page, '.property.bad', 'Both count')
  await press(page, 'Reset')
  await atStep(page, 0)
  await takeSteps(page, 'Step Counter A', 'Step Counter B')
  await gone(page, '.race')
})

browserTest("in Chinese, clients and facts have the lesson's names, and Redstep's errors are translated", async context => {
  const { page } = await openLesson(context, FIX, { language: 'zh-CN' })
  await takeSteps(page, '单步 买家 A', '单步 买家 A', '单步 买家 A')
  await see(page, '.fact', '买家 A 售出')
  await see(page, '.lane-head', '买家 B')
  await see(page, '.step[aria-current]', '记录 售出')
  await press(page, '编辑 买家')
  await replaceCode(page, 'client.get("stock")')
  await press(page, '查找竞态')
  await see(page, '.race', '买家 A')
  await see(page, '.race', '要用冒号')
  await see(page, '.code-error', '要用冒号')
})

browserTest('a companion follows the steps, is remembered, and goes once the program is edited', async context => {
  const { page } = await openLesson(context, FIX)
  await press(page, 'Java')
  await takeSteps(page, 'Step Buyer B')
  await see(page, '.code-line[aria-current]', 'jedis.decr("stock");B')
  await page.reload()
  await see(page, '.languages [aria-pressed="true"]', 'Java')
  await press(page, 'Edit Buyer')
  await replaceCode(page, 'client:ping()')
  await press(page, 'Done editing')
  await see(page, '.listing', 'client:ping()')
  await gone(page, '.languages')
})

browserTest('only what the judge takes can be edited, and only an answer of your own finishes the course', async context => {
  const { page, site } = await openLesson(context, FIX)
  await press(page, 'Exercise')
  await press(page, 'Show the solution')
  await press(page, 'Check my fix')
  await see(page, '.judgement', "This is the lesson's solution")
  await progressIs(page, 'started')

  await press(page, 'Back to my answer')
  await see(page, '.listing', 'client:decr')
  assert.equal(await page.$('button/Edit Auditor'), null)
  await press(page, 'Edit Buyer')
  await see(page, '.cm-line')
  assert.deepEqual(await texts(page, '.editor :is(input, .editor-details button)'), [])
  for (const [part, code] of [['Auditor', 'client:get'], ['Stock is never negative', '>= 0'], ['Setup', 'SET stock']]) {
    await page.select('.editor select', part)
    await see(page, '.editor-locked', code)
    await gone(page, '.cm-content')
  }
  await press(page, 'Buyer')
  await replaceCode(page, 'client:ping()')
  await press(page, 'Check (Ctrl-Enter)')
  await see(page, '.judgement', 'Solved')
  await page.goto(site.url)
  await see(page, '.hero', 'You have finished the course')
})

browserTest('a break-it exercise is not passed by the race finder or the solution, and a dead end offers Reset', async context => {
  const { page } = await openLesson(context, BREAK)
  await press(page, 'Exercise')
  await see(page, '.exercise')
  await press(page, 'Find a race')
  await see(page, '.step.broke')
  await chooseVariant(page, 'Exercise')
  await atStep(page, 0)
  await press(page, 'Show the solution')
  await press(page, 'Back to my answer')
  await atStep(page, 0)
  await progressIs(page, 'started')

  await takeSteps(page, 'Crash Buyer A')
  await see(page, '.judgement', 'No further step')
  await press(page, 'Reset and try again')
  await atStep(page, 0)
  await takeSteps(page, 'Step Buyer A', 'Step Buyer A')
  await gone(page, '.aside-note')
  await playToEnd(page)
  await press(page, 'Reset and try again')
  await atStep(page, 0)
  await takeSteps(page, 'Step Buyer A', 'Step Buyer B', 'Step Buyer A', 'Step Buyer B')
  await see(page, '.judgement', 'Solved')
  await progressIs(page, 'done')
})

browserTest('long values can be read on, new kinds of data are drawn, and a far key is brought into view', async context => {
  const { page } = await openLesson(context, String.raw`
format = 1
draw = [{ key = "days", as = "bits", columns = 7 }, { key = "shops", as = "points" }]
setup = '''
SETBIT days 9 1
GEOADD shops 116.40 39.90 west 116.43 39.91 east
PFADD seen a b c
HSET cart apple 1 pear 2
HEXPIRE cart 9 FIELDS 1 pear
EVAL "for i = 1, 60 do redis.call('RPUSH', 'a-list', i) end redis.call('SET', 'b-text', ('x'):rep(2000) .. 'end')" 0
CONFIG SET maxmemory 1100000 maxmemory-policy allkeys-lfu
'''`)
  await see(page, '.key', 'HyperLogLog')
  await see(page, '.string-value', '≈ 3')
  await see(page, '.field-ttl', '9 s')
  await see(page, '.memory', 'of 97 KB')
  assert.deepEqual(await texts(page, '.bit.one'), ['9'])
  const [west, east] = await page.$$eval('.point', points => points.map(point => point.getBoundingClientRect().toJSON()))
  assert.ok(west.x < east.x && west.y > east.y)

  await press(page, 'read on (2,003 bytes)')
  await see(page, '.excerpt', 'xend')
  await page.$eval('.keys .scroller', pane => pane.scrollTo(0, 0))
  await press(page, 'Later items')
  await see(page, '.key-pager', '21–40 of 60')
  await enterCommand(page, 'LTRIM a-list 0 2')
  await see(page, '.key', 'list · 3')
  assert.deepEqual(await texts(page, '.slot'), ['1', '2', '3'])

  await enterCommand(page, `EVAL "for i = 100, 300 do redis.call('SET', 'k' .. i, i) end" 0`)
  await enterCommand(page, 'INCR k250')
  await page.waitForFunction(() => {
    const [card, pane] = ['.key.changed', '.keys .scroller'].map(selector => document.querySelector(selector))
    const [inner, outer] = [card, pane].map(element => element?.getBoundingClientRect())
    return card?.textContent.includes('k250') && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1
  })
})

browserTest("the stepper's buttons each have an icon of their own", async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, 'EVAL "return 1" 0')
  await press(page, 'Script trace')
  await see(page, '.stepper')
  const shapes = await page.$$eval('.stepper .icon', buttons => buttons.map(button => getComputedStyle(button, '::before').clipPath))
  assert.equal(new Set(shapes.filter(shape => shape !== 'none')).size, 4)
})

browserTest('the home page has chapters to start at, and each model of the sandbox has a race in view', async ({ open, site }) => {
  const page = await open()
  await see(page, '.chapter-title', 'Queues')
  await page.locator('.chapter-links ::-p-text(Queues)').click()
  await see(page, '.lesson-place', 'Queues')
  const [title] = await texts(page, '.lesson-title')
  await page.goto(site.url)
  await see(page, '.hero .primary', `Continue: ${title}`)

  await page.setViewport({ width: 1366, height: 657 })
  await page.goto(`${site.url}#/sandbox`)
  for (const model of ['A lock', 'A queue', 'A cache']) {
    await press(page, model)
    await see(page, '.listing')
    await press(page, 'Find a race')
    await see(page, '.race', 'Race found')
    await page.waitForFunction(() => document.querySelector('.step[aria-current]')?.getBoundingClientRect().bottom <= innerHeight)
    await press(page, 'Start over')
  }
})
