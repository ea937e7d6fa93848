// The race finder: on the overselling lesson in the page's own WebAssembly module in each browser, then its reductions.
import { readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { browserNames, launchBrowser } from '../browsers.ts'
import { compile, moduleFiles } from '../build/wasm.ts'
import { ROOT } from '../paths.ts'
import { serveDirectory } from '../static-server.ts'
import { median, printTable, rounded } from './measure.ts'
import { reportReductions } from './reductions.ts'

const RUNS = 3
const CASES = [
  { variant: 'naive', stock: 5, buyers: 10, verdict: 'Broken' },
  { variant: 'script', stock: 5, buyers: 10, verdict: 'Safe' },
  { variant: 'watch', stock: 5, buyers: 4, verdict: 'Safe' },
  { variant: 'watch', stock: 5, buyers: 7, verdict: 'Safe' },
]

interface Race {
  states: number
  verdict: string
}

interface Message {
  Update: { changes: { Race?: Race | null }[] }
}

interface WorkerModule {
  default(options: { module_or_path: string }): Promise<unknown>
  WorkerSession: { start(): { handle(request: unknown): Message; work(): Message; free(): void } }
}

/** Runs in the browser. */
async function search(glue: string, wasm: string, lesson: string, { variant, stock, buyers }: (typeof CASES)[number]) {
  const worker = (await import(glue)) as WorkerModule
  await worker.default({ module_or_path: wasm })
  const session = worker.WorkerSession.start()
  session.handle({ Open: { name: 'oversell', lesson, variant, hold: false } })
  for (const [index, value] of [stock, buyers].entries()) session.handle({ Parameter: { index, value } })
  const start = performance.now()
  for (let message = session.handle('FindRace'); ; message = session.work()) {
    const race = message.Update.changes.find(change => change.Race)?.Race
    if (race && race.verdict !== 'Running') {
      const milliseconds = performance.now() - start
      session.free()
      return { ...race, milliseconds }
    }
  }
}

export async function reportRaces(): Promise<void> {
  compile('worker', 'release')
  const { glue, wasm } = moduleFiles('worker', 'release')
  const server = await serveDirectory(dirname(wasm))
  const address = (file: string) => new URL(relative(dirname(wasm), file), server.url).href
  const lesson = readFileSync(join(ROOT, 'lessons/oversell.toml'), 'utf8')
  const rows: string[][] = []
  for (const name of browserNames()) {
    const browser = await launchBrowser(name)
    try {
      const page = await browser.newPage()
      await page.goto(address(glue))
      for (const example of CASES) {
        const results = []
        for (let run = 0; run < RUNS; run++) results.push(await page.evaluate(search, address(glue), address(wasm), lesson, example))
        const { states, verdict } = results[0]!
        if (verdict !== example.verdict) throw new Error(`${example.variant} came out as ${verdict}`)
        const milliseconds = median(results.map(result => result.milliseconds))
        const label = `${example.variant}, stock ${example.stock}, ${example.buyers} buyers`
        rows.push([name, label, verdict, states.toLocaleString('en'), rounded(milliseconds), rounded((states * 1000) / milliseconds)])
      }
    } finally {
      await browser.close()
    }
  }
  server.close()
  printTable('The race finder', ['Browser', 'Overselling', 'Verdict', 'States', 'Milliseconds', 'States a second'], rows)
  reportReductions()
}
