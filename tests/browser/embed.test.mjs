import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { ROOT } from '../../tools/paths.ts'
import { browserTest } from './harness.mjs'

function scratch(t, files) {
  const directory = mkdtempSync(join(tmpdir(), 'redstep-embed-'))
  t.after(() => rmSync(directory, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), text)
  }
  return directory
}

/** The policy exactly as the manual gives it. */
function documentedPolicy(origin) {
  const [, policy] = /^Content-Security-Policy: (.*)$/m.exec(readFileSync(join(ROOT, 'docs/embedding.md'), 'utf8'))
  return policy.replaceAll('https://example.org', origin)
}

/** Opens someone's page, on another origin than the site's, which sends no CORS headers. */
async function openHostPage({ newPage, site, serve, t }, body, files = {}) {
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Docs</title>
    <link rel="stylesheet" href="host.css"><script src="${site.url}embed.js"></script>${body}`
  const css = 'body { color: red; letter-spacing: 9px } textarea, button { display: none } .gap { height: 400vh }'
  const headers = { 'Content-Security-Policy': `${documentedPolicy(new URL(site.url).origin)}; default-src 'self'` }
  const host = await serve(scratch(t, { 'index.html': html, 'host.css': css, ...files }), { headers })
  const page = await newPage()
  await page.evaluateOnNewDocument(() => {
    Object.assign(window, { heard: [], violations: [], workers: 0 })
    for (const type of ['ready', 'progress', 'solved', 'error']) {
      addEventListener(`redstep-${type}`, ({ target, detail }) => window.heard.push({ type, id: target.id, ...detail }))
    }
    addEventListener('securitypolicyviolation', event => window.violations.push(`${event.violatedDirective} ${event.blockedURI}`))
    window.Worker = class extends Worker {
      constructor(address) {
        super(address)
        window.workers++
      }
      terminate() {
        super.terminate()
        window.workers--
      }
    }
  })
  await page.goto(host.url)
  return page
}

const ready = (page, id) => page.waitForFunction(id => window.heard.some(event => event.type === 'ready' && event.id === id), {}, id)
const textOf = (page, selector) => page.$eval(selector, element => element.shadowRoot.textContent)
const shows = (page, selector, text) =>
  page.waitForFunction((selector, text) => document.querySelector(selector)?.shadowRoot?.textContent.includes(text), {}, selector, text)

async function press(page, selector, label) {
  const button = await page.waitForFunction(
    (selector, label) =>
      [...(document.querySelector(selector)?.shadowRoot?.querySelectorAll('button:not([aria-disabled])') ?? [])].find(
        button => button.textContent.trim() === label,
      ),
    {},
    selector,
    label,
  )
  await button.click()
}

browserTest('examples run, can be edited and reset, and share an engine only within a group', async tools => {
  const page = await openHostPage(
    tools,
    `<redstep-console id="waiter" group="shop">BLPOP orders 0</redstep-console>
     <redstep-console id="pusher" group="shop">
       RPUSH orders "&lt;b&gt;1001"
       INCRBY n 40
     </redstep-console>
     <redstep-console id="alone" lang="zh-CN" theme="dark">INCRBY n 7</redstep-console>`,
  )
  await press(page, '#waiter', 'Run')
  await shows(page, '#waiter', '> BLPOP orders 0')
  await press(page, '#pusher', 'Run')
  await shows(page, '#waiter', '2) "<b>1001"')
  await shows(page, '#pusher', '(integer) 40')

  const field = await page.$('#alone >>> textarea')
  await field.evaluate(field => field.setSelectionRange(99, 99))
  await field.type('7')
  await press(page, '#alone', '运行')
  await shows(page, '#alone', '(integer) 77')
  await press(page, '#alone', '重置')
  await page.waitForFunction(() => !document.querySelector('#alone').shadowRoot.textContent.includes('77'))
  await press(page, '#alone', '运行')
  await shows(page, '#alone', '(integer) 7')
  assert.doesNotMatch(await textOf(page, '#alone'), /\(integer\) (77|84|47)/)

  const look = await page.$eval('#alone >>> .redstep', app => [app.dataset.theme, getComputedStyle(app).letterSpacing])
  assert.deepEqual(look, ['dark', 'normal'])
  assert.deepEqual(await page.evaluate(() => [window.workers, window.violations]), [2, []])
})

browserTest('twenty elements load nothing until one is near, then load once, and free their engines', async tools => {
  const elements = Array.from({ length: 20 }, (_, n) => `<redstep-console id="c${n}">ECHO ${n}</redstep-console>`)
  const page = await openHostPage(tools, `<div class="gap"></div>${elements.join('')}`)
  const fetched = () => tools.site.requests.map(path => path.split('/').pop())
  // An observer reports after the frame that follows its start.
  await page.evaluate(() => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))))
  assert.deepEqual(fetched(), ['embed.js'])
  assert.equal(await page.$eval('#c3', element => element.innerText), 'ECHO 3')

  for (const id of ['c0', 'c7', 'c13', 'c19']) {
    await page.$eval(`#${id}`, element => element.scrollIntoView())
    await ready(page, id)
  }
  assert.deepEqual(fetched(), ['embed.js', 'embed-app.js'])
  await page.$$eval('redstep-console:not(#c19)', others => others.forEach(element => element.remove()))
  await page.waitForFunction(() => window.workers === 1)
  await press(page, '#c19', 'Run')
  await shows(page, '#c19', '"19"')
})

browserTest('a lesson reports its progress, opens its editor, and may come from a file', async tools => {
  const own = 'format = 1\r\ntitle = "Crème <i>brûlée</i>"\r\nsetup = "SET dish 1"\r\n'
  const page = await openHostPage(
    tools,
    '<redstep-lesson id="built" name="first-steps" variant="naive"></redstep-lesson><redstep-lesson id="own" src="own.toml"></redstep-lesson>',
    { 'own.toml': `\uFEFF${own}` },
  )
  await ready(page, 'built')
  await press(page, '#built', 'Step')
  await page.waitForFunction(() => window.heard.some(event => event.type === 'progress' && event.step === 1))
  await press(page, '#built', 'Edit')
  await page.waitForSelector('#built >>> .cm-content')

  await page.$eval('#own', element => element.scrollIntoView())
  await shows(page, '#own', 'Crème <i>brûlée</i>')
  await page.$eval('#own', element => element.setAttribute('lang', 'zh'))
  await shows(page, '#own', '分享')
  assert.deepEqual(await page.evaluate(() => window.violations), [])
})

browserTest('a frame runs an example for a page that forbids scripts', async ({ newPage, site, serve, t }) => {
  const address = `${site.url}frame.html?commands=${encodeURIComponent('SET a 41\nINCR a')}&lang=en`
  const files = { 'index.html': `<!doctype html><iframe src="${address}" width="600" height="300"></iframe>` }
  const host = await serve(scratch(t, files), { headers: { 'Content-Security-Policy': "script-src 'none'" } })
  const page = await newPage()
  await page.goto(host.url)
  const frame = await page.waitForFrame(frame => frame.url().includes('frame.html'))
  await press(frame, 'redstep-console', 'Run')
  await shows(frame, 'redstep-console', '(integer) 42')
})

browserTest('one line makes the redis blocks of an mdBook runnable', async ({ newPage, site, serve, t }) => {
  const book = scratch(t, {
    'book.toml': '[book]\ntitle = "Notes"\n',
    'src/SUMMARY.md': '- [Counters](counters.md)\n',
    'src/counters.md': '# Counters\n\n```redis\nSET hits 41\nINCR hits\n```\n\n```lua\nreturn 1\n```\n',
    'theme/head.hbs': `<script defer src="${site.url}embed.js"></script>\n`,
  })
  execFileSync('mdbook', ['build', book], { stdio: 'pipe' })
  const page = await newPage()
  await page.goto(`${(await serve(join(book, 'book'))).url}counters.html`)
  await press(page, 'redstep-console', 'Run')
  await shows(page, 'redstep-console', '(integer) 42')
  assert.equal((await page.$$('redstep-console')).length, 1)

  // mdBook turns pages on the arrow keys and opens its search on "s".
  await (await page.$('redstep-console >>> .console textarea')).type('strlen hits\n')
  await shows(page, 'redstep-console', '(integer) 2')
})
