// ./dev site: a debug build of the site. Scripts, styles and lessons are always bundled afresh.
import { buildPackage } from './package.ts'
import { buildSite } from './site.ts'
import { SITE_MODULES } from './wasm.ts'

const SITE_PARTS = [...SITE_MODULES, 'assets']
const PARTS = [...SITE_PARTS, 'package']
const parts = process.argv.length > 2 ? process.argv.slice(2) : SITE_PARTS

const unknown = parts.find(part => !PARTS.includes(part))
if (unknown !== undefined) {
  console.error(`./dev site: no part named '${unknown}'. The parts are: ${PARTS.join(' ')}`)
  process.exit(2)
}
if (parts.some(part => part !== 'package')) console.log(await buildSite('debug', SITE_MODULES.filter(name => parts.includes(name))))
if (parts.includes('package')) console.log(await buildPackage('debug'))
