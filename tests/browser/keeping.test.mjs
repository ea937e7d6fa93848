// Nothing is lost: not to a reload, a fresh start, a second tab, an undo or a browser that forgets.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { drop, fieldText, paste } from './files.mjs'
import { browserTest, mainTest } from './harness.mjs'
import { atStep, chooseVariant, enterCommand, press, see, siteWithLessons, takeSteps, texts } from './playground.mjs'

const fixture = name => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')
const stored = (page, key, text = '') => page.waitForFunction((key, text) => localStorage.getItem(`redstep:1:${key}`)?.includes(text), { polling: 50 }, key, text)
const goTo = (page, hash) => page.evaluate(hash => void (location.hash = hash), hash)

async function openShop({ newPage, serve, t }, address = '#/lesson/shop') {
  const server = await serve(siteWithLessons(t, { shop: fixture('shop.toml') }))
  const page = await newPage()
  await page.goto(server.url + address)
  return page
}

async function answers(page, line, reply) {
  await enterCommand(page, line)
  await see(page, '.console .reply', reply)
}

async function withControl(page, key) {
  await page.keyboard.down('Control')
  await page.keyboard.press(key)
  await page.keyboard.up('Control')
}

mainTest('code that was typed just before a reload or Back is kept', async ({ open }) => {
  const page = await open('#/')
  await goTo(page, '#/sandbox')
  // Typing and leaving in one task leave no pause between them, however slow the machine.
  for (const [index, leave] of ['location.reload()', 'history.back()'].entries()) {
    await press(page, 'Edit code')
    await page.locator('.cm-content').click()
    await page.evaluate(`(window.old = true, document.execCommand('insertText', false, 'SET burst${index} 1\\n'), void setTimeout(() => ${leave}))`)
    if (index === 0) await page.waitForFunction(() => !window.old)
    else await see(page, '.course-card').then(() => goTo(page, '#/sandbox'))
    await see(page, '.keys', `burst${index}`)
  }
  await see(page, '.keys', 'burst0')
})

browserTest('starting over again and again keeps the real work in a short list', async ({ open }) => {
  const page = await open('#/sandbox')
  await answers(page, 'SET precious "an afternoon of work"', 'OK')
  for (let round = 0; round < 9; round++) {
    await press(page, 'Start over')
    await atStep(page, 0)
    await press(page, 'Dismiss')
    await answers(page, `ECHO ${round}`, `"${round}"`)
  }
  await press(page, 'Earlier versions')
  await see(page, 'dialog', 'SET precious')
  await press(page, 'Open version 8')
  await see(page, '.keys', 'an afternoon of work')
  await press(page, 'List the versions')
  await see(page, 'dialog', 'ECHO 8')
  assert.equal((await texts(page, 'dialog[open] button')).filter(text => text === 'Open').length, 8)
})

browserTest('a key that expires in an untouched tab is not work', async ({ open }) => {
  const one = await open('#/sandbox')
  await answers(one, 'SET fleeting 1 EX 1000', 'OK')
  await stored(one, 'sandbox', 'fleeting')
  const two = await open('#/sandbox')
  await see(two, '.keys', 'fleeting')
  await one.bringToFront()
  await answers(one, 'INCRBY real 42', '42')
  await stored(one, 'sandbox', 'real')

  await two.bringToFront()
  await two.evaluate(() => void (Date.now = (now => () => now() + 2_000_000)(Date.now)))
  await see(two, '.readout-clock', '33:')
  await two.reload()
  await see(two, '.keys', 'real')
  assert.deepEqual(await two.evaluate(() => Object.keys(localStorage).filter(key => key.includes('earlier'))), [])
})

mainTest('a reload neither starts a stopped clock nor winds a running one back', async ({ open }) => {
  const page = await open('#/sandbox')
  await answers(page, 'SET long 1 EX 9000', 'OK')
  await page.evaluate(() => void (Date.now = (now => () => now() + 2_000_000)(Date.now)))
  await see(page, '.readout-clock', '33:')
  await page.reload()
  await see(page, '.readout-clock', '33:')

  await press(page, 'Real time')
  await answers(page, 'SETNX short 1', '1')
  await enterCommand(page, 'PEXPIRE short 3000')
  await atStep(page, 3)
  await page.reload()
  await atStep(page, 3)
  await answers(page, 'PTTL short', '(integer) 3000')
})

browserTest("undo never brings one client's code into another", async ({ open }) => {
  const page = await open('#/sandbox')
  await press(page, 'Edit code')
  for (const name of ['first', 'second']) {
    await press(page, 'Add a client')
    await page.waitForFunction(() => /^local.*n \+ 1\)$/.test(document.querySelector('.cm-content')?.textContent))
    await paste(page, '.cm-content', `-- ${name}`)
  }
  await press(page, 'Client1')
  await press(page, 'Remove')
  await see(page, '.cm-content', '-- second')
  await page.locator('.cm-content').click()
  for (let presses = 0; presses < 3; presses++) await withControl(page, 'z')
  await page.keyboard.type('!')
  await see(page, '.cm-content', '!')
  assert.match((await texts(page, '.cm-content'))[0], /-- second/)
})

mainTest('a reload keeps answers, hints and Solved, and starting over forgets them', async context => {
  const page = await openShop(context)
  await page.locator('.choice ::-p-text(zero)').click()
  await press(page, 'Exercise')
  await press(page, 'Show hint 1 of 1')
  await press(page, 'Show the solution')
  await see(page, '.variants [aria-pressed="true"]', 'Solution')
  await press(page, 'Check my fix')
  await see(page, '.search', 'Solved')
  await page.reload()
  await see(page, '.search', 'Solved')
  await see(page, '.hint', 'DECR answers')
  await press(page, 'Page 1')
  await see(page, '.reveal', 'Not quite.')
  await press(page, 'Start over')
  await see(page, '.notice', 'Another version')
  await see(page, '.question')
  assert.deepEqual(await texts(page, '.reveal'), [])
})

browserTest('a link that was changed says so, and opens as it was sent', async context => {
  const page = await openShop(context)
  await takeSteps(page, 'Step Buyer A', 'Step Buyer B')
  await press(page, 'Share')
  await page.goto(await fieldText(page, 'Link'))
  await page.waitForFunction(() => !document.querySelector('dialog[open]'))
  await atStep(page, 2)
  await press(page, 'Reset')
  await atStep(page, 0)
  await page.reload()
  await see(page, '.notice', 'your changed copy')
  await press(page, 'Open the link as it was sent')
  await atStep(page, 2)
})

browserTest('with storage full, a reload blames no other tab and a backup has the latest work', async ({ open, serve, t }) => {
  const page = await open('#/sandbox')
  await answers(page, 'SET early 1', 'OK')
  await stored(page, 'sandbox', 'early')
  await page.evaluate(() => {
    for (let size = 1 << 22, index = 0; size > 0; index++) {
      try {
        localStorage.setItem(`filler${index}`, 'x'.repeat(size))
      } catch {
        size >>= 1
      }
    }
  })
  await answers(page, 'INCRBY late 42', '42')
  await page.reload()
  await see(page, '.keys', 'late')
  await see(page, '.notice', 'storage is full')
  assert.doesNotMatch((await texts(page, '.notice')).join(), /Another tab/)

  await goTo(page, '#/work')
  const backup = await fieldText(page, 'Backup')
  const elsewhere = await open(`${(await serve(siteWithLessons(t, {}))).url}#/work`)
  await paste(elsewhere, 'textarea[aria-label="Backup to import"]', backup)
  await press(elsewhere, 'Import')
  await see(elsewhere, '[role="status"]', 'Imported')
  await goTo(elsewhere, '#/sandbox')
  await see(elsewhere, '.keys', 'late')
})

mainTest('a backup is copied without the clipboard API, and joins the work in another browser', async context => {
  const page = await openShop(context)
  await takeSteps(page, 'Crash Buyer B')
  await goTo(page, '#/work')
  const backup = await fieldText(page, 'Backup')
  await page.evaluate(() => {
    // As on plain http.
    Object.defineProperty(navigator, 'clipboard', { value: undefined })
    addEventListener('copy', event => (window.copied = event.clipboardData.getData('text/plain')))
  })
  await press(page, 'Copy: Backup')
  await see(page, '[role="status"]', 'Copied')
  assert.equal(await page.evaluate('window.copied'), backup)

  const other = await openShop(context)
  await takeSteps(other, 'Step Buyer A', 'Step Buyer A')
  await drop(other, { 'cut.txt': backup.slice(0, -30) })
  await press(other, 'Import')
  await see(other, '[role="status"]', 'damaged')
  await drop(other, { 'wrapped.txt': `\uFEFF${backup.replace(/.{60}/g, '$&\r\n')}` })
  await other.waitForFunction(() => document.querySelector('[aria-label="Backup to import"]').value.split('\n').length > 4)
  await press(other, 'Import')
  await see(other, '[role="status"]', 'Pages with work: 1.')
  await goTo(other, '#/lesson/shop')
  await see(other, '.client', 'crashed')
  await press(other, 'Switch to the other version')
  await atStep(other, 2)
})

browserTest('a discarded answer is an earlier version, which idle runs do not push out', async context => {
  const page = await openShop(context)
  await press(page, 'Exercise')
  await press(page, 'Edit code')
  await page.locator('.cm-content').click()
  await page.keyboard.type(' -- mine')
  await press(page, 'Discard my edits')
  await page.waitForFunction(() => !document.querySelector('.cm-content').textContent.includes('mine'))
  // Runs that are newer and longer than the answer, and have no code of the learner's.
  await page.evaluate(() => {
    for (let run = 0; run < 7; run++) {
      localStorage.setItem(`redstep:1:earlier:lesson:shop@${Date.now() + run + 1}`, `redstep-run 1\n${`step ${run}\n`.repeat(999)}end 0 0`)
    }
  })
  await press(page, 'Start over')
  await press(page, 'Earlier versions')
  await press(page, 'Open version 8')
  await see(page, '.listing', '-- mine')
})

browserTest('on a shared computer, each person has their own work', async ({ open }) => {
  const page = await open('#/sandbox')
  const become = async button => {
    await page.evaluate(() => void (window.old = true))
    await press(page, button)
    await page.waitForFunction(() => !window.old && document.querySelector('.course-card'))
    await goTo(page, '#/sandbox')
  }
  await answers(page, 'SET whose Ann', 'OK')
  await goTo(page, '#/work')
  await paste(page, '::-p-aria([name="The work on show belongs to"][role="textbox"])', 'Ann')
  await paste(page, '::-p-aria([name="Name of someone new"][role="textbox"])', 'Bo')
  await become('Start as someone new')
  await answers(page, 'SETNX whose Bo', '(integer) 1')
  await goTo(page, '#/work')
  await become('Go on as Ann')
  await answers(page, 'GET whose', '"Ann"')

  await goTo(page, '#/work')
  page.once('dialog', dialog => dialog.accept())
  await become('Delete my work from this browser')
  await answers(page, 'GET whose', '(nil)')
  await goTo(page, '#/work')
  await become('Go on as Bo')
  await answers(page, 'GET whose', '"Bo"')
})

browserTest('a tab says when another has changed to someone else', async ({ open }) => {
  const anns = await open('#/sandbox')
  await answers(anns, 'SET whose Ann', 'OK')
  const bos = await open('#/work')
  await press(bos, 'Start as someone new')
  await see(bos, '.course-card')
  await anns.bringToFront()
  await see(anns, '.notice', "the earlier person's work")
  await anns.evaluate(() => void (window.old = true))
  await press(anns, 'Change person here too')
  await anns.waitForFunction(() => !window.old)
  await answers(anns, 'GET whose', '(nil)')
})

mainTest('all that the first release stored opens whole', async context => {
  const { link, items } = JSON.parse(fixture('storage-1.json'))
  const page = await openShop(context, '#/')
  await page.evaluate(items => Object.entries(items).forEach(([key, value]) => localStorage.setItem(key, value)), items)
  await page.reload()
  await see(page, '[data-theme="dark"] .course-card', 'done')
  await see(page, '.course-card', 'My own lesson')

  await goTo(page, '#/lesson/shop')
  await atStep(page, 1)
  await see(page, '.variants [aria-pressed="true"]', 'Your fix')
  await press(page, 'Check my fix')
  await see(page, '.search', 'Solved')
  await press(page, 'Save my work')
  assert.match(await fieldText(page, 'My answer'), /student 李雷\n$/)
  await press(page, 'Close')
  await chooseVariant(page, 'naive (edited)')
  await see(page, '.listing', '-- my copy')

  await goTo(page, '#/sandbox')
  await see(page, '.keys', 'newer')
  await see(page, '[aria-label="Abandoned branches"]', 'Branches (1)')
  await press(page, 'Switch to the other version')
  await see(page, '.keys', 'older')
  await page.locator('textarea[aria-label="Command"]').click()
  await page.keyboard.press('ArrowUp')
  assert.equal(await fieldText(page, 'Command'), 'SET newer 1')

  await goTo(page, link)
  await see(page, '.client', 'crashed')
})

browserTest('pasted Lua is offered as a script', async ({ open }) => {
  const page = await open('#/sandbox')
  await paste(page, 'textarea[aria-label="Command"]', "local n = redis.call('INCRBY', KEYS[1], 21)\nreturn n * 2")
  await withControl(page, 'Enter')
  await press(page, 'Make it a script')
  await page.waitForFunction(() => document.activeElement.value === 'redis-cli --eval script1.lua ')
  await page.keyboard.type('n\n')
  await see(page, '.console .reply', '(integer) 42')
})
