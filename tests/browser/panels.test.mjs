// The consoles, MONITOR, the script stepper, the key drawings and the editor.
import assert from 'node:assert/strict'
import { LAST_SITE } from '../../tools/paths.ts'
import { browserTest, mainTest } from './harness.mjs'
import { atStep, enterCommand, press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const FIELD = '.command-field textarea'

const DRAWN = `
format = 1
title = "Drawn"
setup = """
SET stock 1 EX 10
RPUSH queue a b
ZADD due 1699999999000 late 1700000240000 soon
HSET user 名字 "<b>张三</b>"
XADD events 1-1 kind paid
XGROUP CREATE events billing 0
XREADGROUP GROUP billing alice STREAMS events >
"""
[[draw]]
key = "queue"
as = "queue"
capacity = 5
[[draw]]
key = "due"
as = "times"
[[variant]]
name = "only"
[[variant.client]]
name = "Worker"
count = 2
daemon = true
program = 'client:blpop("orders", 0)'
[[variant.client]]
name = "Buyer"
program = 'client:decr("stock")'
`

async function openDrawn({ open, serve, t }) {
  const site = await serve(siteWithLessons(t, { drawn: DRAWN }))
  return open(`${site.url}#/lesson/drawn`)
}

async function answers(page, line, reply) {
  await enterCommand(page, line)
  await see(page, '.console .reply', reply)
}

async function goToConsole(page, number) {
  await page.locator(`[role="tab"] ::-p-text(Console ${number})`).click()
  await see(page, '[role="tab"][aria-selected="true"]', `Console ${number}`)
}

async function holding(page, modifier, key) {
  await page.keyboard.down(modifier)
  await page.keyboard.press(key)
  await page.keyboard.up(modifier)
}

function lineIs(page, text) {
  return page.waitForFunction((field, text) => document.querySelector(field).value === text, {}, FIELD, text)
}

/** Does to the field what the browser does for a paste. */
async function paste(page, text) {
  await page.locator(FIELD).click()
  await page.$eval(FIELD, (field, text) => {
    field.value = text
    field.dispatchEvent(new InputEvent('input', { inputType: 'insertFromPaste', bubbles: true }))
  }, text)
}

async function replaceCode(page, code) {
  await page.locator('.cm-content').click()
  await holding(page, 'Control', 'a')
  await page.keyboard.type(code)
}

browserTest('a script typed over several lines runs, and mistakes are explained', async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, `EVAL "local n = redis.call('INCRBY', KEYS[1], ARGV[1])`)
  await see(page, '.command-help', 'quote is unbalanced')
  await page.keyboard.type('return n * 2" 1 hits 21\n')
  await see(page, '.console .reply', '(integer) 42')
  await see(page, '.monitor .line', '[0 lua] "INCRBY" "hits" "21"')

  await answers(page, 'SET k "open', 'Invalid argument(s)')
  await see(page, '.console .note', 'Unbalanced quotes')
  await answers(page, 'EVAL "return KEYs[1]" 1 k', "nonexistent global variable 'KEYs'")
  await see(page, '.console .note', 'KEYS')
  await enterCommand(page, 'HELP GETDEL')
  await see(page, '.console .note', 'GETDEL key')
  await holding(page, 'Control', 'l')
  await page.waitForSelector('.console .line', { hidden: true })
})

mainTest('an endless script leads to BUSY and SCRIPT KILL in another console', async ({ open }) => {
  for (const address of ['#/sandbox', '#/lesson/oversell']) {
    const page = await open(address)
    await enterCommand(page, 'EVAL "while true do end" 0')
    // The page takes clicks and keys while the worker spins.
    await goToConsole(page, 2)
    await answers(page, 'PING', 'BUSY Redis is busy running a script')
    await answers(page, 'SCRIPT KILL', 'OK')
    await goToConsole(page, 1)
    await see(page, '.console .reply', 'ERR Script killed by user with SCRIPT KILL')
    await answers(page, 'PING', 'PONG')
    await page.close()
  }
})

browserTest('one tab blocks, another pushes, and Ctrl-C or its button leaves', async ({ open }) => {
  const page = await open('#/sandbox')
  await enterCommand(page, 'BLPOP orders 0')
  await see(page, '.key-waiters', '1. Console 1')
  await goToConsole(page, 2)
  await answers(page, 'RPUSH orders 1001', '(integer) 1')
  await page.waitForSelector('.tab-news')
  await goToConsole(page, 1)
  await see(page, '.console .reply', '2) "1001"')

  await enterCommand(page, 'BLPOP orders 0')
  await holding(page, 'Control', 'c')
  await answers(page, 'SUBSCRIBE news', '"subscribe"')
  await press(page, 'New console')
  await see(page, '[role="tab"][aria-selected="true"]', 'Console 3')
  await answers(page, 'PUBLISH news hello', '(integer) 1')
  await see(page, '.key-waiters', 'Console 1 · 1 heard')
  await press(page, 'Close this console')
  await goToConsole(page, 1)
  await see(page, '.console .reply', '"hello"')
  await press(page, 'Ctrl-C')
  await answers(page, 'EXISTS orders', '(integer) 0')
})

browserTest('the console hints, completes and recalls, and lets the focus go', async ({ open }) => {
  const page = await open('#/sandbox')
  await answers(page, 'MSET goods:1 a goods:2 b', 'OK')
  await page.keyboard.type('strl')
  await page.keyboard.press('Tab')
  await lineIs(page, 'strlen')
  await see(page, '.hint', 'key')
  await page.keyboard.type(' g')
  for (const line of ['strlen goods:1', 'strlen goods:2', 'strlen g']) {
    await page.keyboard.press('Tab')
    await lineIs(page, line)
  }
  await page.keyboard.press('ArrowUp')
  await lineIs(page, 'MSET goods:1 a goods:2 b')
  await page.keyboard.press('ArrowDown')
  await lineIs(page, 'strlen g')
  await page.keyboard.press('Tab')
  await page.waitForSelector(`${FIELD}:not(:focus)`)

  await page.reload()
  await page.locator(FIELD).click()
  await page.keyboard.press('ArrowUp')
  await lineIs(page, 'MSET goods:1 a goods:2 b')
})

browserTest('the console takes Chinese, transcripts and MONITOR logs', async ({ open }) => {
  const page = await open('#/sandbox')
  await paste(page, 'SET city 北')
  await page.$eval(FIELD, field => {
    field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', isComposing: true, bubbles: true }))
  })
  await lineIs(page, 'SET city 北')
  await holding(page, 'Control', 'u')
  await paste(page, 'SET city 北京\r\nGET city\r\n')
  await see(page, '.console .reply', '"\\xe5\\x8c\\x97\\xe4\\xba\\xac"')
  await see(page, '.console .aside', '北京')
  await see(page, '.string-value', '北京')

  await paste(page, '127.0.0.1:6379> INCRBY n 5\n(integer) 99\n127.0.0.1:6379> INCRBY n 2')
  await page.keyboard.press('Enter')
  await see(page, '.console .reply', '(integer) 7')
  await paste(page, [
    `1798214632.000000 [0 127.0.0.1:6001] "EVAL" "return redis.call('incr','m')" "0"`,
    '1798214632.000100 [0 lua] "incr" "m"',
    '1798214633.000000 [0 127.0.0.1:6002] "RENAME" "m" "replayed"\n',
  ].join('\n'))
  await see(page, '.key-name', 'replayed')
  await answers(page, 'MGET replayed', '1) "1"')
  assert.deepEqual(await texts(page, '.console .error'), [])
})

mainTest('a script is walked forwards and backwards, with the keys as they stood', async context => {
  const page = await openDrawn(context)
  await paste(page, `EVAL "local gone = redis.call('GET', 'none')\nlocal left = redis.call('DECR', KEYS[1])\nreturn left + 3.99" 1 stock x\n`)
  await page.locator('.console .trace-button').click()
  await see(page, '.trace-line[aria-current]', 'local gone')
  await see(page, '.trace-pair', 'KEYS{"stock"}')
  await see(page, '.trace-circumstances', 'Worker A, Worker B, Buyer')
  await see(page, '.string-value', '1')
  await press(page, 'Next line')
  await see(page, '.trace-call', 'reply(nil)→ in Luafalse')
  await page.keyboard.press('ArrowRight')
  await see(page, '.trace-pair', 'left0')
  await see(page, '.string-value', '0')
  await press(page, 'Previous line')
  await see(page, '.string-value', '1')
  await press(page, 'End of the script')
  await see(page, '.trace-call', 'Lua returns3.99→ reply(integer) 3')
  await page.keyboard.press('Escape')

  await press(page, 'MONITOR')
  await page.locator('.monitor .trace-button').click()
  await see(page, '.trace-line[aria-current]', 'local gone')
  await paste(page, `EVAL "local a = 1\nreturn a + nil_name" 0\n`)
  await see(page, '.console .error', 'nil_name')
  await press(page, 'Script trace')
  await press(page, 'End of the script')
  await see(page, '.trace-line:nth-child(2) .trace-error', 'nil_name')

  await answers(page, 'EVAL "local n = 0 for i = 1, 1e6 do n = n + 1 end return n" 0', '1000000')
  await press(page, 'Script trace')
  await see(page, '.trace-cut', 'cut')
})

browserTest('each type of key has its drawing', async context => {
  const page = await openDrawn(context)
  await see(page, '.key', 'list · 2 of 5')
  assert.deepEqual(await texts(page, '.slot'), ['a', 'b', '', '', ''])
  assert.deepEqual(await texts(page, '.time'), ['latedue', 'now', 'soon+4 min'])
  await see(page, '.key td', '<b>张三</b>')
  await see(page, '.key-group', '1-1alice1')

  await takeSteps(page, 'Step Worker B', 'Step Worker A', 'Step Buyer')
  assert.deepEqual(await texts(page, '.key-waiters .chip'), ['1. Worker B', '2. Worker A'])
  assert.deepEqual(await texts(page, '.key.changed :is(.string-before, .string-value)'), ['1', '0'])
  await press(page, '+1 s')
  await see(page, '.key-ttl', '9 s')
  await page.waitForSelector('.key.changed', { hidden: true })
})

browserTest('of 100,000 keys, elements or lines, only those near the view are drawn', async ({ open }) => {
  const page = await open('#/sandbox')
  const fill = "for i = 100000, 199999 do redis.call('SET', 'k' .. i, i) redis.call('RPUSH', 'a-list', i) end"
  await answers(page, `EVAL "${fill}" 0`, '(nil)')
  await see(page, '.keys-head', '100,001')
  await page.locator('::-p-aria(Items on show)').click()
  await page.keyboard.press('End')
  await see(page, '.slot', '199999')
  assert.equal((await texts(page, '.slot')).length, 20)

  const scroll = (list, share) => page.$eval(list, (list, share) => list.scrollTo(0, list.scrollHeight * share), share)
  await scroll('.keys .scroller', 0.555)
  await see(page, '.key-name', 'k155')
  await scroll('.keys .scroller', 1)
  await see(page, '.key-name', 'k199999')
  assert.ok((await texts(page, '.key')).length < 40)
  await page.type('::-p-aria(Filter keys)', 'k123456')
  await see(page, '.key:only-child', 'k123456')

  await answers(page, 'LRANGE a-list 0 -1', '100000) "199999"')
  assert.ok((await texts(page, '.console .line')).length < 200)
  await scroll('.console .scroller', 0)
  await see(page, '.console .reply', ' 1) "100000"')
  await answers(page, 'PING', 'PONG')
})

browserTest('under a strict CSP, the sandbox models a race and saves it as a lesson', async context => {
  const policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; img-src data:"
  const site = await context.serve(LAST_SITE, { headers: { 'Content-Security-Policy': policy } })
  const page = await context.open(`${site.url}#/sandbox`)
  await page.evaluate(() => {
    window.violations = []
    addEventListener('securitypolicyviolation', ({ violatedDirective, sourceFile, target }) => {
      // Chromium itself tries to keep the colours of text that is typed over.
      if (sourceFile || !target.matches?.('.cm-line')) window.violations.push(violatedDirective)
    })
    URL.createObjectURL = blob => void blob.text().then(text => (window.saved = text))
    HTMLAnchorElement.prototype.click = () => {}
  })
  await answers(page, 'PING', 'PONG')
  // The service worker fetches it in the background, but the page must not have.
  assert.ok(await page.evaluate(() => !performance.getEntriesByType('resource').some(({ name }) => name.includes('editor.js'))))

  await press(page, 'Edit code')
  await press(page, 'Add a script')
  await see(page, '.cm-line .lua-keyword', 'return')
  await replaceCode(page, 'local n = 1\nn++')
  await see(page, '.code-faulty + .code-error', "'=' expected")
  await see(page, '.code-faulty', 'n++')
  await replaceCode(page, 'return KEYS[1] .. ARGV[1]')
  await press(page, 'Run in console')
  await lineIs(page, 'redis-cli --eval script1.lua ')
  await page.keyboard.type('red , step\n')
  await see(page, '.console .reply', '"redstep"')
  await press(page, 'Remove')
  await press(page, 'Undo')

  await press(page, 'Add a client')
  await see(page, '.cm-line', 'client:set("counter", n + 1)')
  await page.locator('::-p-aria([name="Copies"][role="spinbutton"])').fill('2')
  await press(page, 'Add a property')
  await page.locator('::-p-aria([name="Check only at the end"][role="checkbox"])').click()
  await replaceCode(page, 'return redis.call("GETR')
  await see(page, '.cm-tooltip-autocomplete', 'GETRANGE')
  await replaceCode(page, 'return redis.call("GET", "counter") == "2"')
  await press(page, 'Find a race')
  await see(page, '.step [aria-label], .step', 'SET counter 1')

  await press(page, 'Save as lesson file')
  const saved = await (await page.waitForFunction(() => window.saved)).jsonValue()
  assert.deepEqual(await page.evaluate(() => window.violations), [])
  const course = await context.serve(siteWithLessons(context.t, { mine: saved }))
  const lesson = await context.open(`${course.url}#/lesson/mine`)
  await takeSteps(lesson, 'Step Client1 A', 'Step Client1 B')
  await answers(lesson, 'redis-cli --eval script1.lua a , b', '"ab"')
})

browserTest("a lesson's program is edited and restored, after a failed download of the editor", async context => {
  const page = await openDrawn(context)
  await page.waitForSelector('.client')
  await page.setRequestInterception(true)
  page.on('request', request => (request.url().endsWith('editor.js') ? request.abort() : request.continue()))
  await press(page, 'Edit Buyer')
  await see(page, '.editor .callout', 'could not be downloaded')
  await press(page, 'Try again')
  await replaceCode(page, 'client:decrby("stock", 5)\nclient:lpop("stock")')
  await page.keyboard.press('Tab')
  await see(page, '.variants', 'edited')
  await atStep(page, 0)
  await takeSteps(page, 'Step Buyer', 'Step Buyer')
  await see(page, '.string-value', '-4')
  await see(page, '.code-error', 'WRONGTYPE')
  await press(page, 'Discard my edits')
  await see(page, '.cm-line', 'client:decr("stock")')
})
