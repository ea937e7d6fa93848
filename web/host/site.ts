/** The hosted site's entry point. */

import { createSiteHost } from '../classroom/page.ts'
import { bootSite } from './boot.ts'
import { hostedSources } from './hosted.ts'

/** Long enough that keeping the site for offline use does not compete with a lesson's first download. */
const OFFLINE_DELAY_MS = 3000

function keepForOfflineUse(): void {
  // Browsers offer service workers only to secure origins, and may refuse. The site then just needs its network.
  navigator.serviceWorker?.register(new URL('../service-worker.js', import.meta.url)).catch(console.warn)
}

const element = document.getElementById('app')
if (element) {
  const sources = hostedSources(import.meta.url)
  void bootSite(element, createSiteHost(sources), () => sources.page()).then(() => setTimeout(keepForOfflineUse, OFFLINE_DELAY_MS))
}
