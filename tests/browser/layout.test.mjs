// The workspace on real screens: what is in view together, and where the focus is.
import assert from 'node:assert/strict'
import { browserTest } from './harness.mjs'
import { atStep, enterCommand, press, see, texts } from './playground.mjs'

const LAPTOPS = [{ width: 1366, height: 657 }, { width: 1280, height: 800 }]

/** Runs in the page, and gives it `isInView`: whether all of an element shows, with nothing over it. */
function addEyes() {
  window.isInView = element => {
    if (!element?.checkVisibility()) return false
    const { left, top, right, bottom } = element.getBoundingClientRect()
    const points = [[(left + right) / 2, top + 2], [(left + right) / 2, bottom - 2], [left + 2, (top + bottom) / 2], [right - 2, (top + bottom) / 2]]
    return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)))
  }
}

/** Runs in the page. Turns to each page of the guide, and lists what is wrong once it has had time to settle. */
async function inspectEveryPage() {
  const [one, all] = [document.querySelector.bind(document), selector => [...document.querySelectorAll(selector)]]
  const frame = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))

  function faults(index) {
    if (all('.guide-dot')[index].ariaPressed !== 'true') return ['the page has not turned']
    const position = one('.scrubber input').value
    const narration = one('.narration, .exercise')
    const console = one('.narration')?.textContent.match(/console (\d+)/i)?.[1]
    const heads = all('.lane-head').map(head => {
      const range = new Range()
      range.selectNodeContents(head)
      return range.getBoundingClientRect()
    })
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 3 && b.top < a.bottom - 3
    const checks = {
      'the narration': window.isInView(narration),
      'the way on': window.isInView(one('.guide-navigation')),
      'the newest row': position === '0' || (one('.step[aria-current] .step-number')?.textContent.startsWith(position) && window.isInView(one('.step[aria-current]'))),
      "the acting client's line": !one('.client.acting') || window.isInView(one('.code-line[aria-current]')),
      "the acting client's card": !one('.client.acting') || window.isInView(one('.client.acting')),
      'the changed key': !one('.key.changed') || window.isInView(one('.key.changed')),
      'whole names': all('.client-name').every(name => name.scrollWidth <= name.clientWidth + 1) && !heads.some(a => heads.some(b => overlap(a, b))),
      'the console that it names': !console || (one('.dock [aria-selected="true"]').textContent.includes(console) && window.isInView(all('.console .line').at(-1))),
      MONITOR: !one('.narration')?.textContent.includes('MONITOR') || window.isInView(one('.monitor')),
      'no complaint': !one('.notice.bad, .notice.warn'),
    }
    return Object.keys(checks).filter(name => !checks[name])
  }

  const found = []
  for (const index of all('.guide-dot').keys()) {
    all('.guide-dot')[index].click()
    while (all('.guide-dot')[index].ariaPressed !== 'true' || one('.notice:not([hidden]) .spinner')) await frame()
    await frame()
    // Rows are fetched once they are known to be in view, so a right page may take a few frames to be so.
    for (const deadline = Date.now() + 5000; faults(index).length > 0 && Date.now() < deadline; ) await frame()
    found.push(...faults(index).map(fault => `page ${index + 1}: ${fault}`))
  }
  return found
}

async function openWithEyes({ newPage, site }, address, visitor) {
  const page = await newPage(visitor)
  if (!visitor?.phone) await page.setViewport(LAPTOPS[0])
  await page.evaluateOnNewDocument(addEyes)
  await page.goto(site.url + address)
  return page
}

async function comesIntoView(page, selector, text = '') {
  const isThere = (selector, text) =>
    [...document.querySelectorAll(selector)].some(element => element.textContent.includes(text) && window.isInView(element))
  await page.waitForFunction(isThere, { polling: 50 }, selector, text).catch(cause => {
    throw new Error(`${selector} "${text}" never came into view`, { cause })
  })
}

/** Scrolls to a button as a thumb would, clear of the controls, and presses it. */
async function tap(page, name) {
  await (await page.waitForSelector(`button/${name}`)).evaluate(button => button.scrollIntoView({ block: 'nearest' }))
  await press(page, name)
}

async function controlEnter(page) {
  await page.keyboard.down('Control')
  await page.keyboard.press('Enter')
  await page.keyboard.up('Control')
}

for (const laptop of LAPTOPS) {
  browserTest(`at ${laptop.width} by ${laptop.height}, every page of every lesson has its story in view`, async context => {
    const page = await openWithEyes(context, '')
    await page.setViewport(laptop)
    await see(page, '.course-card')
    const addresses = await page.$$eval('.course-card', cards => cards.map(card => card.hash))
    assert.ok(addresses.length >= 24)
    const faults = []
    for (const [index, address] of addresses.entries()) {
      await page.evaluate(address => (location.hash = address), address)
      await see(page, '.lesson-place', `Lesson ${index + 1} `)
      faults.push(...(await page.evaluate(inspectEveryPage)).map(fault => `${address}, ${fault}`))
    }
    assert.deepEqual(faults, [])
  })
}

browserTest('clients share a listing, and the console stays folded until it is used', async context => {
  const page = await openWithEyes(context, '#/lesson/oversell')
  await press(page, 'Step Buyer B')
  await comesIntoView(page, '.code-line[aria-current]', 'decr')
  const markers = await page.$$eval('.listing .marker', markers => markers.map(marker => `${marker.closest('.code-line').firstChild.textContent} ${marker.ariaLabel}`))
  assert.deepEqual(markers, ['1 Buyer A', '3 Buyer B'])
  await see(page, '.dock.folded')
  await enterCommand(page, 'GET goods:1')
  await comesIntoView(page, '.console .reply', '"1"')
  await comesIntoView(page, '.code-line[aria-current]', 'decr')
})

browserTest('on a phone every action brings its result into view, and Step stays under the thumb', async context => {
  const page = await openWithEyes(context, '#/lesson/oversell', { phone: true })
  const stepIsAtHand = () => comesIntoView(page, '.controls .primary')
  await stepIsAtHand()
  await tap(page, 'Step')
  await comesIntoView(page, '.step[aria-current]', 'GET')
  await tap(page, 'Find a race')
  await comesIntoView(page, '.race', 'Race found')
  await tap(page, 'Watch it happen')
  await comesIntoView(page, '.step.broke[aria-current]')
  await stepIsAtHand()

  await tap(page, 'Exercise')
  await comesIntoView(page, '.exercise')
  await tap(page, 'Edit code')
  await comesIntoView(page, '.cm-line', 'client:get')
  await controlEnter(page)
  await comesIntoView(page, '.judgement .search-title', 'Not yet')
  await tap(page, 'Done editing')
  const hints = Number((await texts(page, '.hints button'))[0].split(' of ')[1])
  for (let hint = 1; hint <= hints; hint++) {
    await tap(page, `Show hint ${hint} of ${hints}`)
    await comesIntoView(page, '.hint', `Hint ${hint}`)
  }
  await tap(page, 'Show the solution')
  await comesIntoView(page, '.code-line', 'eval')
  await tap(page, 'Step Buyer A')
  await comesIntoView(page, '.latest-step', 'Buyer A: EVAL')
  await stepIsAtHand()
})

browserTest('Ctrl-Enter checks the code as it has just been typed, and the focus never drops to the body', async context => {
  const page = await openWithEyes(context, '#/lesson/oversell')
  async function pressByKey(name, result) {
    await (await page.waitForSelector(`button/${name}`)).focus()
    await page.keyboard.press('Enter')
    await result()
    await page.waitForFunction(() => document.activeElement.closest('.workspace') && document.activeElement.checkVisibility())
  }
  await pressByKey('Find a race', () => atStep(page, 4).then(() => page.focus('.race button')))
  await pressByKey('Dismiss', () => page.waitForSelector('.race[hidden]'))
  await pressByKey('Exercise', () => see(page, '.exercise'))
  await pressByKey('Edit Buyer', () => page.waitForSelector('.cm-content:focus'))
  await page.keyboard.type('error("just typed") ')
  await controlEnter(page)
  await see(page, '.judgement', 'just typed')
  assert.ok(await page.$('.cm-content:focus'))
  await pressByKey('Done editing', () => see(page, '.listing'))
  await pressByKey('Page 1', () => see(page, '.narration'))
})
