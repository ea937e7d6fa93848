// What differs between browsers: the size of a worker's stack, and the help that phones give with typing.
import assert from 'node:assert/strict'
import { paste } from './files.mjs'
import { browserTest, mainTest } from './harness.mjs'
import { atStep, enterCommand, press, see, texts } from './playground.mjs'

/** Every way in which Lua comes back into itself through native code. */
const RUNAWAYS = [
  'local function f() return 1 + select(2, pcall(f)) end return f()',
  'local function f() return (xpcall(f, f)) end return f()',
  "local function f() return (string.gsub('a', 'a', f)) end return f()",
  'local function f() table.sort({1, 2}, f) end return f()',
  'local function f() return (coroutine.wrap(f)()) end return f()',
  'local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x',
  'local function f() return tostring(setmetatable({}, {__tostring = f})) end return f()',
  "return loadstring(('('):rep(300) .. 1)",
]

// A replay raises it at once, while WebKit still interprets the engine rather than compiling it.
mainTest('an error in a script is caught in a worker that has only just started', async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, `EVAL "return {pcall(error, 'caught')}" 0`)
  await see(page, '.console .reply', '"caught"')
  await page.reload()
  await see(page, '.console .reply, .notice.warn')
  assert.deepEqual(await texts(page, '.notice.warn'), [])
})

mainTest("runaway recursion gives Lua's error, not a crash", async ({ open }) => {
  const page = await open('#/sandbox')
  for (const [index, script] of RUNAWAYS.entries()) {
    await paste(page, 'textarea[aria-label="Command"]', `EVAL "${script}" 0`)
    await page.keyboard.press('Enter')
    await page.waitForFunction(step => document.querySelector('.notice.warn') || document.querySelector('.scrubber input').value === step, {}, `${index + 1}`)
    assert.deepEqual(await texts(page, '.notice.warn'), [], script)
    if (index === 0) await see(page, '.console', 'attempt to perform arithmetic on a string value')
    if (index === 2) await see(page, '.console', 'C stack overflow')
  }
  await atStep(page, RUNAWAYS.length)
})

browserTest('on a phone, no field corrects, capitalises or zooms', async ({ open, site }) => {
  const page = await open('#/sandbox', { phone: true })
  const check = async where => {
    const faults = await page.$$eval('input, textarea, select, [contenteditable="true"]', fields =>
      fields.flatMap(field => {
        if (['range', 'checkbox', 'radio', 'file'].includes(field.type)) return []
        const takesWords = !field.matches('select, [readonly], [type="number"]')
        const helps = takesWords && ['autocorrect', 'autocapitalize'].some(help => field.getAttribute(help) !== 'off')
        // iOS zooms in on a field with smaller text.
        return helps || parseFloat(getComputedStyle(field).fontSize) < 16 ? [field.cloneNode().outerHTML] : []
      }),
    )
    assert.deepEqual(faults, [], where)
  }
  await page.locator('.settings').map(settings => (settings.open = true)).wait()
  await press(page, 'Edit code')
  await press(page, 'Add a client')
  await see(page, '.cm-content', 'counter')
  await paste(page, '.cm-content', '\n')
  await page.evaluate(() => (document.execCommand('selectAll'), document.execCommand('insertText', false, 'io.read()')))
  await press(page, 'Done editing')
  await page.waitForSelector('[placeholder="io.read"]')
  await check('a client that asks')
  await press(page, 'Edit code')
  await page.waitForSelector('.cm-content')
  await check('the editor')

  await page.goto(`${site.url}#/lesson/oversell`)
  await press(page, 'Exercise')
  await press(page, 'Save my work')
  await see(page, 'dialog input')
  await check('a lesson')
  for (const address of ['#/work', '#/teacher']) {
    await page.goto(site.url + address)
    await see(page, '.teacher textarea')
    await check(address)
  }
})
