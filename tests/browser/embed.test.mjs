import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LAST_SITE, ROOT } from '../../tools/paths.ts'
import { has, press, shows, textOf } from './embedded.mjs'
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
const heard = (page, type) => page.evaluate(type => window.heard.filter(event => event.type === type), type)
const fetched = ({ site }) => site.requests.map(path => /([^/?]*)(\?.*)?$/.exec(path)[1])
const fence = text => `<pre><code class="language-redis">${text.replaceAll('<', '&lt;')}\n</code></pre>`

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

browserTest('twenty elements load nothing until one is run, then load once without the course, and free their engines', async tools => {
  const elements = Array.from({ length: 20 }, (_, n) => `<redstep-console id="c${n}">ECHO ${n}</redstep-console>`)
  const page = await openHostPage(tools, `${elements.join('')}<redstep-script id="script">return 1</redstep-script>`)
  for (const id of ['c0', 'c19', 'script']) {
    await page.$eval(`#${id}`, element => element.scrollIntoView())
    await ready(page, id)
  }
  assert.deepEqual([fetched(tools), await page.evaluate(() => window.workers)], [['embed.js'], 0])

  for (const n of [0, 7, 19]) {
    await press(page, n, 'Run')
    await shows(page, n, `"${n}"`)
  }
  assert.deepEqual(fetched(tools), ['embed.js', 'embed-app.js'])
  await page.$$eval('redstep-console:not(#c19)', others => others.forEach(element => element.remove()))
  await page.waitForFunction(() => window.workers === 1)
  await (await has(page, '#c19', '.example-output textarea')).type('ECHO alive\n')
  await shows(page, '#c19', '"alive"')
})

browserTest('a fence first runs those before it in its group, once, and a transcript looks like one until then', async tools => {
  const fences = [
    '# redstep: group=shop hidden\nSET stock 30',
    '# redstep: group=shop\nredis> DECR stock\n(integer) 29',
    '# redstep: group=other\nSET stock 500',
    '# redstep: group=shop\n> DECRBY stock 10\n(integer) 7',
    '# redstep: group=shop\nINCR later',
  ]
  const page = await openHostPage(tools, fences.map(fence).join(''))
  await has(page, 1, 'pre')
  assert.equal(await textOf(page, 1, 'pre'), 'redis> DECR stock\n(integer) 29\n')
  assert.deepEqual(await page.$$eval('redstep-console', all => all.map(one => [one.offsetHeight > 0, one.shadowRoot.querySelector('textarea')?.value ?? null])), [
    [false, null],
    [true, null],
    [true, 'SET stock 500'],
    [true, null],
    [true, 'INCR later'],
  ])

  await press(page, 3, 'Run')
  await shows(page, 3, '(integer) 19')
  await shows(page, 3, 'This page showed another reply: (integer) 7')
  await shows(page, 1, '(integer) 29')
  assert.doesNotMatch(await textOf(page, 1), /redis>|another reply/)
  await press(page, 3, 'Run')
  await shows(page, 3, '(integer) 9')
  assert.equal(await textOf(page, 4, '.example-output'), '')

  await press(page, 1, 'Reset')
  assert.match(await textOf(page, 3), /\(integer\) 7/)
  await press(page, 3, 'Run')
  await shows(page, 3, '(integer) 19')
})

browserTest('a hidden console prepares its group, and an empty one takes typing', async tools => {
  const page = await openHostPage(
    tools,
    `<redstep-console group="g" hidden>SET n 41</redstep-console>
     <redstep-console group="g">SET n 0</redstep-console>
     <redstep-console group="g"></redstep-console>`,
  )
  await (await has(page, 2, 'textarea')).type('INCR n\n')
  await shows(page, 2, '(integer) 42')
  await page.keyboard.type('INCR n\n')
  await shows(page, 2, '(integer) 43')
})

browserTest('an error in hidden setup is told where the reader can see it', async tools => {
  const page = await openHostPage(
    tools,
    `${fence('# redstep: group=a hidden\nSET n x\nINCR n')}${fence('# redstep: group=a\nGET n')}
     <redstep-console group="b" hidden>SET n</redstep-console><redstep-console group="b">GET n</redstep-console>`,
  )
  await press(page, 1, 'Run')
  await shows(page, 1, 'hidden setup failed at `INCR n`: (error) ERR value is not an integer')
  await press(page, 3, 'Run')
  await shows(page, 3, 'hidden setup failed at `SET n`: (error) ERR wrong number of arguments')
})

browserTest('time can be skipped, by the example and by the reader', async tools => {
  const page = await openHostPage(tools, fence('> SET k v EX 9000\nOK\n# redstep: wait=1h\n> BLPOP q 400\n(nil)\n> TTL k\n(integer) 5000'))
  assert.match(await textOf(page, 0), /1 h later/)
  await press(page, 0, 'Run')
  await shows(page, 0, '(integer) 5000')
  assert.doesNotMatch(await textOf(page, 0), /another reply/)
  await press(page, 0, 'Next timer')
  await (await has(page, 0, '.console textarea')).type('TTL k\n')
  await shows(page, 0, '(integer) -2')
})

browserTest("examples follow the page's dark switch and its later changes", async tools => {
  const page = await openHostPage(tools, `${fence('PING')}<redstep-console theme="light">PING</redstep-console>`)
  await press(page, 0, 'Run')
  await shows(page, 0, 'PONG')
  await page.evaluate(() => (document.body.style.background = '#112'))
  await has(page, 0, '[data-theme=dark] [data-theme=dark]')
  await has(page, 1, '[data-theme=light]')
  await page.evaluate(() => (document.documentElement.dataset.theme = 'light'))
  await has(page, 0, '[data-theme=light] [data-theme=light]')
  await shows(page, 0, 'PONG')

  await page.$eval('code', code => (code.textContent = 'ECHO changed'))
  await press(page, 0, 'Run')
  await shows(page, 0, '"changed"')
})

browserTest('a script is stepped through in a compact element', async tools => {
  const [snippet] = /<redstep-script keys.*?<\/redstep-script>/s.exec(readFileSync(join(ROOT, 'docs/embedding.md'), 'utf8'))
  const oneLine = `<redstep-script id="line" group="g" keys="n">local n = redis.call('incr', KEYS[1]); if n > 1 then return n + {}; end;</redstep-script>`
  const page = await openHostPage(tools, `${snippet}${fence('# redstep: group=g hidden\nSET n 5')}${oneLine}`)
  const height = () => page.$eval('redstep-script', element => element.offsetHeight)
  await press(page, 'redstep-script', 'Run')
  await press(page, 'redstep-script', 'Next line')
  await shows(page, 'redstep-script', 'BEFORE LINE 2')
  assert.match(await textOf(page, 'redstep-script', '.trace-state'), /left\s+3/)
  assert.ok((await height()) < 300, `${await height()} px tall`)

  await (await has(page, 'redstep-script', 'label:last-child input')).type('2\n')
  await shows(page, 'redstep-script', '{"22"}')
  await press(page, 'redstep-script', 'End of the script')
  await shows(page, 'redstep-script', '(integer) -1')

  await press(page, '#line', 'Run')
  await press(page, '#line', 'End of the script')
  await shows(page, '#line', 'user_script:1: attempt to perform arithmetic')
  assert.match(await textOf(page, '#line', '[aria-current]'), /^1\.3\s+return n \+ \{\};/)
})

browserTest("reaching a group's lesson keeps its consoles' data and clock", async tools => {
  const page = await openHostPage(
    tools,
    `<redstep-console group="g">SET mine kept</redstep-console><div class="gap"></div>
     <redstep-lesson id="lesson" group="g" name="oversell"></redstep-lesson>`,
  )
  await press(page, 0, 'Run')
  await shows(page, 0, 'OK')
  await page.$eval('#lesson', element => element.scrollIntoView())
  await ready(page, 'lesson')
  await shows(page, '#lesson', 'mine')
  await (await has(page, 0, '.example-output textarea')).type('GET mine\nBLPOP none 0.2\n')
  await shows(page, 0, '"kept"')
  await shows(page, 0, '(nil)')
})

browserTest('every mistake of the author raises an error event', async tools => {
  const mistakes = {
    name: ['<redstep-lesson id="name" name="nope"></redstep-lesson>', /no lesson named “nope”/],
    variant: ['<redstep-lesson id="variant" name="oversell" variant="nope"></redstep-lesson>', /no variant named “nope”/],
    missing: ['<redstep-lesson id="missing" src="nope.toml"></redstep-lesson>', /HTTP 404/],
    address: ['<redstep-lesson id="address" src="http://["></redstep-lesson>', /URL/],
    content: ['<redstep-lesson id="content" src="host.css"></redstep-lesson>', /^Line 1: /],
    option: ['<redstep-console id="option"># redstep: hiden\nPING</redstep-console>', /`hiden` is not an option/],
    keys: ['<redstep-script id="keys" keys="\'a">return 1</redstep-script>', /quote in KEYS/],
  }
  const page = await openHostPage(tools, Object.values(mistakes).map(([html]) => html).join(''))
  for (const [id, [html, cause]] of Object.entries(mistakes)) {
    await page.$eval(`#${id}`, element => element.scrollIntoView())
    if (!html.includes('lesson')) await press(page, `#${id}`, 'Run')
    await page.waitForFunction(id => window.heard.some(event => event.type === 'error' && event.id === id), {}, id)
    assert.match((await heard(page, 'error')).find(event => event.id === id).message, cause)
  }
})

browserTest("the manual's first snippet works from disk", async ({ open, t }) => {
  const [, snippet] = /```html\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/embedding.md'), 'utf8'))
  const folder = scratch(t, { 'index.html': `<!doctype html>${snippet}` })
  symlinkSync(LAST_SITE, join(folder, 'redstep'))
  const page = await open(pathToFileURL(join(folder, 'index.html')).href)
  await press(page, 0, 'Run')
  await shows(page, 0, '"hello"')
  await press(page, 'redstep-lesson', 'Step')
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
  await (await has(page, 0, '.example-output textarea')).type('strlen hits\n')
  await shows(page, 'redstep-console', '(integer) 2')
})
