// What a learner does in the page, and what they see there.
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Puppeteer } from 'puppeteer-core'
import { LAST_SITE } from '../../tools/paths.ts'

// Finding a button through the accessibility tree takes Firefox a second.
Puppeteer.registerCustomQueryHandler('button', {
  queryOne(root, name) {
    const isNamed = button => (button.ariaLabel ?? button.textContent.trim()) === name
    const isUsable = button => button.checkVisibility() && button.ariaDisabled !== 'true'
    return [...(root.querySelector(':modal') ?? root).querySelectorAll('button')].find(button => isNamed(button) && isUsable(button))
  },
})

/** Clicks the button with this name, once it is enabled. */
export async function press(page, name) {
  await page.locator(`button/${name}`).click()
}

/** Waits until an element that is on show and matches `selector` has this text in it. */
export async function see(page, selector, text = '') {
  const isShown = (selector, text) =>
    [...document.querySelectorAll(selector)].some(element => element.checkVisibility() && element.textContent.includes(text))
  await page.waitForFunction(isShown, { polling: 50 }, selector, text).catch(async cause => {
    throw new Error(`no ${selector} says "${text}": ${JSON.stringify(await texts(page, selector))}`, { cause })
  })
}

export function texts(page, selector) {
  return page.$$eval(selector, elements => elements.map(element => element.textContent))
}

export async function atStep(page, position) {
  const isThere = position => document.querySelector('.scrubber input')?.value === String(position)
  await page.waitForFunction(isThere, { polling: 50 }, position)
}

/** Presses each button in turn; each must take one step. */
export async function takeSteps(page, ...names) {
  let position = await page.locator('.scrubber input').map(slider => Number(slider.value)).wait()
  for (const name of names) {
    await press(page, name)
    await atStep(page, ++position)
  }
}

export async function playToEnd(page) {
  await page.select('select[aria-label="Speed"]', '20×')
  await press(page, 'Play')
  await page.waitForSelector('.controls .play[aria-disabled="true"]')
}

export async function chooseVariant(page, title) {
  await page.locator(`.variants ::-p-text(${title})`).click()
  await see(page, '.variants [aria-pressed="true"]', title)
}

export async function enterCommand(page, line) {
  await page.locator('textarea[aria-label="Command"]').click()
  await page.keyboard.type(line)
  await page.keyboard.press('Enter')
}

/** A directory with a copy of the site whose course is `lessons`: the text of each, by name. */
export function siteWithLessons(t, lessons) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-site-'))
  t.after(() => rmSync(directory, { recursive: true }))
  cpSync(realpathSync(LAST_SITE), directory, { recursive: true })
  const index = Object.keys(lessons).map(name => ({ name, title: name }))
  writeFileSync(join(directory, 'lessons/index.json'), JSON.stringify(index))
  for (const [name, text] of Object.entries(lessons)) writeFileSync(join(directory, `lessons/${name}.toml`), text)
  return directory
}
