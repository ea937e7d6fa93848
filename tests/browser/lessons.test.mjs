// Clicks through the built-in lessons, and checks their outcomes on the page and in its console.
import assert from 'node:assert/strict'
import { browserTest, mainTest } from './harness.mjs'
import { enterCommand, press, see, takeSteps, texts } from './playground.mjs'

/** Presses the guide's Next button, which must lead to the page with this title. */
async function next(page, title) {
  const number = await page.locator('.guide-dot[aria-pressed="true"]').map(dot => Number(dot.textContent)).wait()
  await press(page, `Next: ${title} →`)
  await page.waitForSelector(`.guide-dot[aria-pressed="true"][aria-label="Page ${number + 1}"]`)
  // Its steps play in slices.
  await page.waitForSelector('.notice[hidden] .spinner')
}

async function assertNothingBroken(page) {
  assert.deepEqual(await texts(page, '.property.bad'), [])
  assert.notDeepEqual(await texts(page, '.property.good'), [])
}

async function countFacts(page, kind) {
  return (await texts(page, '.fact')).filter(fact => fact.includes(kind)).length
}

async function assertReply(page, command, reply) {
  await enterCommand(page, command)
  await see(page, '.step[aria-current]', command)
  assert.deepEqual(await texts(page, '.step[aria-current] .below'), [reply])
}

mainTest('overselling: ten sales without care, five with a script', async ({ open }) => {
  const page = await open('#/lesson/oversell')
  await takeSteps(page, 'Step Buyer A', 'Step Buyer B', 'Step Buyer A', 'Step Buyer B')
  await see(page, '.property.bad', 'broken at step 4')
  await assertReply(page, 'GET goods:1', '"-1"')

  await next(page, 'Both read the stock')
  await assertNothingBroken(page)
  await next(page, 'Both buy')
  await see(page, '.property.bad', 'Stock is never negative')
  for (const fix of ['Close the gap with WATCH', 'Close it with a script']) {
    await next(page, fix)
    await assertNothingBroken(page)
    assert.equal(await countFacts(page, 'sale'), 1)
  }
  await next(page, 'Ten careless buyers')
  assert.equal(await countFacts(page, 'sale'), 10)
  await assertReply(page, 'GET goods:1', '"-5"')
  await next(page, 'Ten careful buyers')
  await assertNothingBroken(page)
  assert.equal(await countFacts(page, 'sale'), 5)
})

browserTest('the limiter: overshoots without a script, and refuses too much if it renews', async ({ open }) => {
  const page = await open('#/lesson/limiter')
  await next(page, 'Race for the last place')
  await see(page, '.property.bad', 'Hits never exceed the limit')
  await assertReply(page, 'GET hits', '"4"')
  await next(page, 'Use a script')
  await assertNothingBroken(page)
  assert.equal(await countFacts(page, 'admitted'), 3)
  await next(page, 'One key each')
  await next(page, 'Renew on every hit')
  await see(page, '.property.bad', 'A caller under the rate is never refused')
  await see(page, '.readout-clock', '00:18.0')
  await next(page, 'Expire on the first hit')
  await assertNothingBroken(page)
})

browserTest("delayed orders: closed twice unless ZREM's reply is checked", async ({ open }) => {
  const page = await open('#/lesson/delay-orders')
  await next(page, 'Skip to 15 minutes')
  await see(page, '.readout-clock', '15:00.0')
  await next(page, 'Both close it')
  await see(page, '.property.bad', 'No order is closed twice')
  assert.equal(await countFacts(page, '1001'), 2)
  await next(page, "Check ZREM's reply")
  await next(page, 'Play to the end')
  await assertNothingBroken(page)
  assert.deepEqual([await countFacts(page, '1001'), await countFacts(page, '1002')], [1, 1])
})

browserTest('the bounded queue: ten of twenty offers, and a blocked put is woken', async ({ open }) => {
  const page = await open('#/lesson/bounded-queue')
  await next(page, 'Race for the last slot')
  await see(page, '.property.bad', 'The queue never exceeds its capacity')
  await next(page, 'Offer with a script')
  await assertNothingBroken(page)
  assert.deepEqual([await countFacts(page, 'accepted'), await countFacts(page, 'refused')], [10, 10])
  await next(page, 'Wait for a slot')
  await see(page, '.client[aria-label="Putter"]', 'subscribed')
  await next(page, 'Free a slot')
  await see(page, '.client[aria-label="Putter"] .client-state', 'done')
  await assertReply(page, 'LINDEX test-queue -1', '"new"')
})
