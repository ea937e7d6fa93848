// Real builds of the documentation tools that most authors use.
import assert from 'node:assert/strict'
import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { LAST_SITE } from '../../tools/paths.ts'
import { has, press, shows, textOf } from '../browser/embedded.mjs'
import { browserTest } from '../browser/harness.mjs'
import { builtSite } from './tools.mjs'

const DARK_SWITCHES = {
  'MkDocs Material': 'label[title=Dark]',
  VitePress: '.VPNavBarAppearance button',
  Docusaurus: '[class*=colorModeToggle] button',
}

async function follow(page, label, heading) {
  await page.evaluate(label => [...document.links].find(link => link.textContent === label).click(), label)
  await page.waitForFunction(heading => document.querySelector('h1')?.textContent.startsWith(heading), {}, heading)
}

// All are built first, since the browsers close as soon as no test is waiting.
const built = {}
for (const name of Object.keys(DARK_SWITCHES)) built[name] = await builtSite(name)

for (const [name, darkSwitch] of Object.entries(DARK_SWITCHES)) {
  browserTest(`fences run in ${name}, across its links`, async ({ newPage, serve, errors, t }) => {
    const folder = mkdtempSync(join(tmpdir(), 'redstep-sites-'))
    t.after(() => rmSync(folder, { recursive: true }))
    cpSync(built[name], folder, { recursive: true })
    symlinkSync(LAST_SITE, join(folder, 'redstep'))
    const server = await serve(folder)
    // Material follows a link without a reload only if its sitemap lists that very address.
    for (const path of globSync(join(folder, 'sitemap.xml'))) {
      writeFileSync(path, readFileSync(path, 'utf8').replaceAll('https://example.org/', server.url))
    }
    const page = await newPage()
    // React and Vue only log a page that changed before they took it over.
    page.on('console', message => /hydrat|React error|Docusaurus/i.test(message.text()) && errors.push(message.text()))
    await page.goto(server.url)
    await page.evaluate(() => (window.neverReloaded = true))
    const fetched = () => server.requests.filter(path => path.includes('/redstep/')).map(path => /embed[^?]*/.exec(path)[0])

    await has(page, 3, 'pre')
    assert.deepEqual(await page.$$eval('redstep-console', all => all.map(one => one.offsetHeight > 0)), [true, false, true, true])
    assert.equal(await (await has(page, 0, 'textarea')).evaluate(field => field.value), 'SET a 41\n\nINCR a')
    const prose = await page.evaluate(() => document.body.innerText)
    assert.deepEqual([prose.includes('return 1'), prose.includes('redstep:')], [true, false])
    assert.deepEqual(fetched(), ['embed.js'])

    await press(page, 0, 'Run')
    await shows(page, 0, '(integer) 42')
    await press(page, 3, 'Run')
    await shows(page, 3, '2) "2"')
    assert.match(await textOf(page, 3), /"<b>&".*1\) \(nil\)/s)

    await has(page, 0, '[data-theme=light]')
    await page.click(darkSwitch)
    await has(page, 0, '[data-theme=dark] [data-theme=dark]')
    await shows(page, 0, '(integer) 42')

    await follow(page, 'Read on', 'Next')
    await press(page, 0, 'Run')
    await shows(page, 0, '(integer) 70')
    await press(page, 'redstep-script', 'Run')
    await press(page, 'redstep-script', 'End of the script')
    await shows(page, 'redstep-script', '(integer) 5')

    await follow(page, 'Go back', 'Counters')
    await press(page, 2, 'Run')
    await shows(page, 2, '(integer) 2')
    assert.equal(await page.evaluate(() => window.neverReloaded), true)
    assert.deepEqual(fetched(), ['embed.js', 'embed-app.js'])
  })
}
