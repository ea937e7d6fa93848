// ./dev bench: measures a release build, and prints the tables of docs/performance.md.
import { availableParallelism, cpus } from 'node:os'
import { buildPackage } from '../build/package.ts'
import { reportFindRace } from './find-race.ts'
import { reportMemory } from './memory.ts'
import { reportRaces } from './races.ts'
import { startRedis } from './redis-server.ts'
import { reportScale } from './scale.ts'
import { reportServer } from './server.ts'
import { reportSession } from './session.ts'
import { reportSize } from './size.ts'
import { reportSpeed } from './speed.ts'

const REPORTS: Record<string, (redisPort: number) => void | Promise<void>> = {
  size: reportSize,
  speed: reportSpeed,
  memory: reportMemory,
  scale: reportScale,
  server: reportServer,
  races: reportRaces,
  'find-race': reportFindRace,
  session: reportSession,
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(REPORTS)
const unknown = names.find(name => !Object.hasOwn(REPORTS, name))
if (unknown !== undefined) {
  console.error(`./dev bench: no part named '${unknown}'. The parts are: ${Object.keys(REPORTS).join(' ')}`)
  process.exit(2)
}

if (names.some(name => name !== 'server')) await buildPackage('release')
const { port: redisPort } = await startRedis()
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`)
for (const name of names) await REPORTS[name]!(redisPort)
process.exit(0)
