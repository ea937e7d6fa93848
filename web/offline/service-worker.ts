/**
 * Keeps the hosted site working offline. The network comes first, so a reload brings a new release at once;
 * the cache holds one whole release. Saved work is in the page's own storage, which this never touches.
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

async function install(): Promise<void> {
  const cache = await caches.open(CACHE)
  await cache.addAll([...addresses].map((address) => new Request(address, { cache: 'no-cache' })))
  await self.skipWaiting()
}

async function activate(): Promise<void> {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE)
  await Promise.all(outdated.map((name) => caches.delete(name)))
  await self.clients.claim()
}

async function respond(request: Request, address: string): Promise<Response> {
  // Revalidating keeps a host's HTTP cache from mixing the files of two releases.
  const fresh = await fetch(request, { cache: 'no-cache' }).catch(() => Response.error())
  if (fresh.ok || fresh.type === 'opaqueredirect') return fresh
  const kept = await caches.match(address, { cacheName: CACHE })
  // A navigation refuses a response that was redirected, as some hosts do with index.html.
  return kept ? new Response(kept.body, kept) : fresh
}

self.addEventListener('install', (event) => event.waitUntil(install()))
self.addEventListener('activate', (event) => event.waitUntil(activate()))
self.addEventListener('fetch', (event) => {
  const { origin, pathname } = new URL(event.request.url)
  const address = origin + pathname.replace(/\/$/, '/index.html')
  if (addresses.has(address)) event.respondWith(respond(event.request, address))
})

export {}
