// The site around the lessons: addresses, languages, themes, small screens and accessibility.
import assert from 'node:assert/strict'
import axe from 'axe-core'
import { browserTest } from './harness.mjs'
import { atStep, enterCommand, press, see, takeSteps, texts } from './playground.mjs'

async function assertAccessible(page, what) {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate(async () => {
    await Promise.allSettled(document.getAnimations().filter(({ effect }) => effect.getTiming().iterations === 1).map(({ finished }) => finished))
    return window.axe.run({ resultTypes: ['violations'] })
  })
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`)), [], what)
}

const overflowsSideways = page => page.evaluate(() => document.documentElement.scrollWidth > innerWidth)

browserTest('the home page starts a lesson in one click, and wrong addresses say so', async ({ open, site }) => {
  const page = await open()
  await see(page, '.course-card')
  const titles = await texts(page, '.course-title')
  assert.ok(titles.length >= 12)
  await page.locator('.hero .primary').click()
  await see(page, '.lesson-title', titles[0])
  assert.equal(await page.title(), `${titles[0]} · Redstep`)

  await page.locator('.menu summary').click()
  await see(page, '.menu-list [aria-current]', 'started')
  await page.locator('.menu-sandbox').click()
  await see(page, '.lesson-title', 'Sandbox')

  await page.goto(`${site.url}#/lesson/..%2Fsecret`)
  await see(page, '[role="alert"]', 'There is no lesson named “../secret”')
  await page.goto(`${site.url}#/nowhere`)
  await see(page, '[role="alert"]', 'Page not found')
})

browserTest("the language follows the browser's, and a switch keeps the run and is remembered", async ({ open }) => {
  const page = await open('#/lesson/oversell', { language: 'zh-TW' })
  await see(page, '.lesson-title', '超卖')
  await takeSteps(page, '单步')
  assert.equal(await page.evaluate(() => document.documentElement.lang), 'zh-CN')
  await press(page, 'English')
  await see(page, '.lesson-title', 'Overselling')
  await takeSteps(page, 'Step')
  await page.reload()
  await see(page, '.readout', 'step 2')
})

browserTest('a lesson can be run from the keyboard alone', async ({ open }) => {
  const page = await open('#/lesson/oversell')
  await page.waitForSelector('::-p-aria([name="Step"][role="button"])')
  await page.waitForSelector('::-p-aria([name="Command"][role="textbox"])')
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)
  async function tabTo(name) {
    for (let presses = 0; (await focused()) !== name; presses++) {
      assert.ok(presses < 100, `Tab never reaches ${name}`)
      await page.keyboard.press('Tab')
    }
  }
  await tabTo('Share')
  await page.keyboard.press('Enter')
  await see(page, 'dialog', 'Link')
  await page.keyboard.press('Escape')
  assert.equal(await focused(), 'Share')
  for (const [index, name] of ['Step', 'Step', 'Crash Buyer B'].entries()) {
    await tabTo(name)
    await page.keyboard.press('Enter')
    await atStep(page, index + 1)
    assert.equal(await focused(), name)
  }
  await tabTo('Command')
})

browserTest('axe-core finds nothing serious, light or dark', async ({ open, site }) => {
  const page = await open()
  for (const theme of ['light', 'dark']) {
    await page.goto(`${site.url}#/`)
    await see(page, `[data-theme="${theme}"] .course-card`)
    await assertAccessible(page, `home, ${theme}`)

    await page.goto(`${site.url}#/lesson/oversell`)
    await press(page, 'Find a race')
    await see(page, '.step.broke')
    await enterCommand(page, 'NOSUCH command')
    await see(page, '.dock', 'unknown command')
    await press(page, 'Go back one step')
    await see(page, '.step.future')
    await assertAccessible(page, `a race, ${theme}`)
    await press(page, 'Share')
    await assertAccessible(page, `sharing, ${theme}`)
    await page.keyboard.press('Escape')

    await page.goto(`${site.url}#/lesson/bounded-queue`)
    await press(page, 'Exercise')
    await see(page, '.exercise')
    await assertAccessible(page, `an exercise, ${theme}`)
    await press(page, 'Dark theme')
  }
})

browserTest('every page fits a phone', async ({ open, site }) => {
  const page = await open('', { phone: true })
  await see(page, '.course-card')
  assert.equal(await overflowsSideways(page), false, 'home')
  const lessons = await page.$$eval('.course-card', cards => cards.map(card => [card.hash, card.querySelector('.course-title').textContent]))
  for (const [address, title] of [...lessons, ['#/sandbox', 'Sandbox']]) {
    await page.goto(site.url + address)
    await see(page, '.lesson-title', title)
    assert.equal(await overflowsSideways(page), false, address)
  }
  await assertAccessible(page, 'the sandbox on a phone')
})
