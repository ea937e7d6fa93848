// Nothing wedges the page and nothing loses work: a failing worker, storage, download or browser.
import assert from 'node:assert/strict'
import { globSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { browserTest } from './harness.mjs'
import { atStep, enterCommand, press, see, siteWithLessons, takeSteps } from './playground.mjs'

const LESSON = '#/lesson/oversell'
const SAVED = 'redstep:1:lesson:oversell'

/**
 * No input is known to trap or hang the real engine, so this wraps it in a worker that does either when a
 * request has `window.poison.word` in it. `window.workers` counts the workers started.
 */
function installPoison(poison) {
  Object.assign(window, { poison, workers: 0 })
  window.Worker = class extends Worker {
    constructor(url) {
      const source = `addEventListener('message', ({ data }) => {
        if (data === 'trap') throw new WebAssembly.RuntimeError('unreachable')
        while (data === 'hang');
      }); importScripts(${JSON.stringify(String(url))})`
      super(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })))
      window.workers++
    }
    postMessage(request) {
      const { word, effect } = window.poison
      super.postMessage(JSON.stringify(request).includes(word) ? effect : request)
    }
  }
}

async function openPrepared({ newPage, site }, address, prepare, argument) {
  const page = await newPage()
  await page.evaluateOnNewDocument(prepare, argument)
  await page.goto(site.url + address)
  return page
}

const saved = (page, key = SAVED) => page.waitForFunction(key => localStorage.getItem(key), { polling: 50 }, key)

browserTest('a worker that traps, hangs or is stopped is replaced, and the run goes on', async context => {
  const page = await openPrepared(context, '#/sandbox', installPoison, { word: 'fatal', effect: 'trap' })
  await enterCommand(page, 'SET kept 41')
  await see(page, '.dock', 'OK')
  await enterCommand(page, 'ECHO meanwhile')
  await see(page, '.dock', '"meanwhile"')

  const poisonWith = effect => page.evaluate(effect => (window.poison = { word: 'FindRace', effect }), effect)
  await poisonWith('trap')
  await press(page, 'Find a race')
  await see(page, '.notice', 'The engine crashed')
  await enterCommand(page, 'INCR kept')
  await see(page, '.dock', '(integer) 42')

  await poisonWith('hang')
  await press(page, 'Find a race')
  await press(page, 'Stop')
  await see(page, '.notice', 'Stopped.')
  await enterCommand(page, 'INCR kept')
  await see(page, '.dock', '(integer) 43')

  await press(page, 'Find a race')
  await see(page, '.notice', 'did not answer')
  await enterCommand(page, 'INCR kept')
  await see(page, '.dock', '(integer) 44')
  assert.equal(await page.evaluate('workers'), 4)
})

browserTest('a saved run that kills the worker on opening cannot trap the user', async context => {
  const first = await context.open(LESSON)
  await takeSteps(first, 'Step', 'Step')
  await saved(first)
  await first.close()

  const held = await openPrepared(context, LESSON, installPoison, { word: '"hold":false', effect: 'trap' })
  await see(held, '.notice', 'waits at its start')
  await see(held, '.readout', 'step 0/2')
  await held.close()

  const refused = await openPrepared(context, LESSON, installPoison, { word: '"run":"', effect: 'trap' })
  await see(refused, '[role="alert"]', 'could not open')
  assert.equal(await refused.evaluate('workers'), 2)
  await press(refused, 'Set my saved work aside and start over')
  await takeSteps(refused, 'Step')
  await see(refused, '.notice', 'Another version of your work')
})

browserTest('work survives a reload, and two tabs both keep theirs', async ({ open }) => {
  const one = await open(LESSON)
  await see(one, '.controls')
  const two = await open(LESSON)
  await takeSteps(two, 'Crash Buyer B')
  await saved(two)

  await one.bringToFront()
  await see(one, '.notice', 'Another tab')
  await takeSteps(one, 'Step Buyer A', 'Step Buyer A')
  await one.reload()
  await atStep(one, 2)

  await two.bringToFront()
  await two.reload()
  await see(two, '.client', 'crashed')
  await press(two, 'Switch to the other version')
  await atStep(two, 2)
  await press(two, 'Switch to the other version')
  await see(two, '.client', 'crashed')
})

browserTest('full, blocked and corrupt storage each get a message', async context => {
  const blocked = await openPrepared(context, LESSON, () => {
    const get = () => {
      throw new DOMException('denied', 'SecurityError')
    }
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } })
  })
  await takeSteps(blocked, 'Step')
  await see(blocked, '.notice', 'blocks storage')
  await takeSteps(blocked, 'Step')

  const corrupt = await openPrepared(context, LESSON, key => localStorage.setItem(key, '\0garbage'), SAVED)
  await see(corrupt, '.notice', 'could not be read')
  assert.equal(await corrupt.evaluate(() => localStorage.getItem('redstep:1:damaged:lesson:oversell')), '\0garbage')

  await corrupt.evaluate(() => {
    for (let size = 1 << 22, index = 0; size > 0; index++) {
      try {
        localStorage.setItem(`filler${index}`, 'x'.repeat(size))
      } catch {
        size >>= 1
      }
    }
  })
  await takeSteps(corrupt, 'Step')
  await see(corrupt, '.notice', 'storage is full')
  await corrupt.evaluate(() => localStorage.clear())
  await takeSteps(corrupt, 'Step')
  await saved(corrupt)
})

browserTest('a failed download is named, and trying again works', async ({ newPage, serve, errors, t }) => {
  const directory = siteWithLessons(t, { empty: 'format = 1\ntitle = "Empty"' })
  const files = ['page.wasm.bin', 'worker.wasm.bin', 'worker.js', 'lessons/empty.toml']
  for (const file of files) {
    const [path] = globSync(join(directory, '**', file))
    renameSync(path, join(directory, 'withheld'))
    // Each round has an origin of its own, so that nothing is cached.
    const server = await serve(directory)
    const page = await newPage()
    await page.goto(`${server.url}#/lesson/empty`)
    await see(page, '[role="alert"]', file)
    // The page tries its worker once more when the lesson arrives.
    await page.waitForNetworkIdle()
    renameSync(join(directory, 'withheld'), path)
    await page.locator('button::-p-text(Try again)').click()
    await see(page, '.lesson-title', 'Empty')
    await page.close()
  }
  // Firefox reports the missing worker as an error of the page.
  assert.deepEqual(errors.splice(0).filter(error => !error.includes('worker.js')), [])
})

browserTest('a module that arrives cut short, empty or as a web page is named', async ({ newPage, serve, errors, t }) => {
  const directory = siteWithLessons(t, { empty: 'format = 1\ntitle = "Empty"' })
  const [path] = globSync(join(directory, '**/page.wasm.bin'))
  for (const damaged of [readFileSync(path).subarray(0, 100_000), '', '<!doctype html><title>Sign in to the network</title>']) {
    rmSync(path)
    writeFileSync(path, damaged)
    const page = await newPage()
    await page.goto((await serve(directory)).url)
    await see(page, '[role="alert"]', 'page.wasm.bin: the file is damaged')
    await page.close()
  }
  // Firefox reports a stream that fails as an error of the page.
  assert.deepEqual(errors.splice(0).filter(error => !/ReadableStream|get_next_output/.test(error)), [])
})

browserTest('an unsupported browser is told what it lacks', async context => {
  const page = await openPrepared(context, '', () => delete window.WebAssembly)
  await see(page, '[role="alert"]', 'it lacks WebAssembly')
})
