/**
 * Keeps the hosted site working offline. The cache holds one whole release. For the page and the list of
 * lessons the network comes first, so a reload brings a new release at once. Saved work is in the page's own
 * storage, which this never touches.
 */

/** The build fills these in. A new release changes this script, which makes browsers install it afresh. */
declare const RELEASE: string
declare const FILES: string[]

// The parts of a service worker's scope that are used here. Its own typings clash with the page's.
interface Lifecycle {
  waitUntil(work: Promise<unknown>): void
}
interface Fetch {
  request: Request
  respondWith(response: Promise<Response>): void
}
declare const self: {
  registration: { scope: string }
  clients: { claim(): Promise<void> }
  skipWaiting(): Promise<void>
  addEventListener(type: 'install' | 'activate', listener: (event: Lifecycle) => void): void
  addEventListener(type: 'fetch', listener: (event: Fetch) => void): void
}

const { scope } = self.registration
// Copies under other paths of this origin have caches of their own.
const CACHE_PREFIX = `redstep ${scope} `
const CACHE = CACHE_PREFIX + RELEASE
const addresses = new Set(FILES.map((file) => new URL(file, scope).href))
const [PAGE, LESSONS] = [`${scope}index.html`, `${scope}lessons/index.json`]

/** How long the network may keep the page waiting, and how long after that it is not waited for at all. */
const PATIENCE_MS = 2500
const DISTRUST_MS = 30_000
let lastHang = -Infinity

async function install(): Promise<void> {
  const download = async (address: string): Promise<[string, Response]> => {
    // The release's own folder never changes, so what the page has just fetched from it will do.
    const response = await fetch(address.includes(RELEASE) ? address : `${address}?v=${RELEASE}`)
    const body = await response.blob()
    // While a release is being uploaded, its files may be missing or still the old ones.
    if (!response.ok || (address === PAGE && !(await body.text()).includes(RELEASE))) throw new Error(address)
    // A copy, since a navigation refuses a response that was redirected, as some hosts do with index.html.
    return [address, new Response(body, response)]
  }
  const files = await Promise.all([...addresses].map(download))
  const cache = await caches.open(CACHE)
  await Promise.all(files.map(([address, response]) => cache.put(address, response)))
  await self.skipWaiting()
}

async function activate(): Promise<void> {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE)
  await Promise.all(outdated.map((name) => caches.delete(name)))
  await self.clients.claim()
}

/** The whole of a response, since a network can also hang halfway through one. */
async function fetchWhole(request: Request): Promise<Response | undefined> {
  const response = await fetch(request, { cache: 'no-cache' })
  if (response.type === 'opaqueredirect') return response
  return response.ok ? new Response(await response.blob(), response) : undefined
}

async function respond(request: Request, address: string): Promise<Response> {
  const kept = await caches.match(address, { cacheName: CACHE })
  const wanted = new URL(request.url).searchParams.get('v') ?? RELEASE
  if (!kept || wanted !== RELEASE) return fetch(request)
  if ((address !== PAGE && address !== LESSONS) || Date.now() - lastHang < DISTRUST_MS) return kept
  const hang = new Promise<'hang'>((resolve) => setTimeout(resolve, PATIENCE_MS, 'hang'))
  const fresh = await Promise.race([fetchWhole(request).catch(() => undefined), hang])
  if (fresh !== 'hang') return fresh ?? kept
  lastHang = Date.now()
  return kept
}

self.addEventListener('install', (event) => event.waitUntil(install()))
self.addEventListener('activate', (event) => event.waitUntil(activate()))
self.addEventListener('fetch', (event) => {
  const { origin, pathname } = new URL(event.request.url)
  const address = origin + pathname.replace(/\/$/, '/index.html')
  if (addresses.has(address)) event.respondWith(respond(event.request, address))
})

export {}
