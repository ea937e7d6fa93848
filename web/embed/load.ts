/** Fetches `embed-app.js`, the heavy part, once something needs it. */

import { importClassic } from '../host/classic-script.ts'
import { once } from '../host/host.ts'
import type { App } from './app.ts'

/** The build fills this in, so that a cache cannot mix the files of two releases. */
declare const RELEASE: string

/** Only a stack trace names this script in both forms: `import.meta` is for modules, `currentScript` for the rest. */
const OWN_ADDRESS = /(?:https?|file):\/\/.+?(?=:\d+:\d+)/.exec(new Error().stack ?? '')?.[0] ?? location.href

const beside = (name: string): string => new URL(`${name}?v=${RELEASE}`, OWN_ADDRESS).href

export const loadApp: () => Promise<App> = once(async () =>
  (await importClassic<typeof import('./app.ts')>(beside('embed-app.js'))).start(beside),
)
