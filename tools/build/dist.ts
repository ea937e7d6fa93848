// ./dev build: writes dist/ and prints its sizes. With --check, a size over its budget is a failure.
import { copyFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { CARGO_TARGET, DIST } from '../paths.ts'
import { buildPackage } from './package.ts'
import { progress, run } from './run.ts'
import { buildSite } from './site.ts'
import { reportSizes } from './sizes.ts'

const { values } = parseArgs({ options: { check: { type: 'boolean' } } })

copyFileSync(join(await buildSite('release'), 'redstep.html'), join(DIST, 'redstep.html'))
await buildPackage('release')

progress('Compiling the redstep program')
run('cargo', ['build', '--release', '--package', 'redstep-cli'])
mkdirSync(join(DIST, 'bin'), { recursive: true })
copyFileSync(join(CARGO_TARGET, 'release/redstep'), join(DIST, 'bin/redstep'))

if (!reportSizes() && values.check) process.exit(1)
