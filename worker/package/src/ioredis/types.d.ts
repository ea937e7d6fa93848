import type { RedisOptions } from 'ioredis'
import type { Engine } from '../api.ts'

export * from 'ioredis'
export { Redis as default } from 'ioredis'

/** The engine that `new Redis()` would reach with the same arguments. */
export function getEngine(...address: (string | number | RedisOptions)[]): Engine

/** Resets every engine that this module has started. */
export function resetEngines(): Promise<void>
