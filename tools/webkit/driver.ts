// WebKit through WebDriver, on a virtual display. Puppeteer cannot drive it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync, readFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { setTimeout } from 'node:timers/promises'

/** What Safari gives a worker. */
const STACK_BYTES = 512 * 1024
const PATIENCE_MS = 60_000

export interface Driver {
  /** Sends a command to the session, such as `url`. One without a body is a GET. */
  send<Result>(path: string, body?: object, method?: string): Promise<Result>
  /** Whether the browser's own process has died. A page that crashes leaves it alive. */
  hasCrashed(): boolean
  close(): Promise<void>
}

/** Tries until `attempt` gives something truthy. An error counts only once time is up. */
export async function until<Result>(attempt: () => Promise<Result>, what: string): Promise<NonNullable<Result>> {
  let cause: unknown
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(50)) {
    const result = await attempt().catch((error: unknown) => void (cause = error))
    if (result) return result
  }
  throw new Error(`gave up waiting for ${what}`, { cause })
}

function isBrowserIn(group: number | undefined): boolean {
  const running = new RegExp(`\\(MiniBrowser\\) [^Z] \\d+ ${group} `)
  return globSync('/proc/[0-9]*/stat').some(path => {
    try {
      return running.test(readFileSync(path, 'utf8'))
    } catch {
      // That process has just ended.
      return false
    }
  })
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

export async function startDriver(): Promise<Driver> {
  const port = await freePort()
  const env = { ...process.env, JSC_maxPerThreadStackUsage: String(STACK_BYTES), WEBKIT_DISABLE_COMPOSITING_MODE: '1', NO_AT_BRIDGE: '1' }
  const display = ['--auto-servernum', '--server-args=-screen 0 1600x1100x24']
  // In a group of its own, so that the display and the browser end with it.
  const child = spawn('xvfb-run', [...display, 'WebKitWebDriver', '--host=127.0.0.1', `--port=${port}`], { env, detached: true, stdio: 'ignore' })
  await once(child, 'spawn')
  const end = (): void => void (child.pid && child.exitCode === null && process.kill(-child.pid))
  process.once('exit', end)
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1))

  async function request<Result>(path: string, body?: object, method = body ? 'POST' : 'GET'): Promise<Result> {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) })
    const { value } = (await response.json()) as { value: Result }
    if (!response.ok) throw new Error(`${path}: ${JSON.stringify(value)}`)
    return value
  }

  await until(() => request('status'), 'WebKitWebDriver to start')
  const { sessionId } = await request<{ sessionId: string }>('session', { capabilities: { alwaysMatch: { timeouts: { script: PATIENCE_MS } } } })
  if (!isBrowserIn(child.pid)) throw new Error("WebKit's MiniBrowser is not among the driver's processes")
  const hasCrashed = (): boolean => !isBrowserIn(child.pid)
  return {
    send: (path, body, method) => request(`session/${sessionId}/${path}`, body, method),
    hasCrashed,
    async close() {
      if (hasCrashed()) end()
      else await request(`session/${sessionId}`, undefined, 'DELETE').finally(end)
      process.off('exit', end)
    },
  }
}
