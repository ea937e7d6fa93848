/** The hosted site's entry point. */

import { bootSite } from './boot.ts'
import { createHost } from './host.ts'
import { fetchModule, hostedSources } from './hosted.ts'

const element = document.getElementById('app')
if (element) {
  const host = createHost(hostedSources(import.meta.url))
  void bootSite(element, host, () => fetchModule(new URL('page.wasm', import.meta.url)))
}
