import type { Call } from './engines.ts'

const BATCH = 1000

/** Sends `command` with the arguments of elements 0 to `count` - 1, a batch at a time and out of order. */
export async function fill(call: Call, command: [string, ...string[]], count: number, element: (index: number) => string[]) {
  for (let first = 0; first < count; first += BATCH) {
    await call(...command, ...Array.from({ length: BATCH }, (_, offset) => element(scattered(first + offset, count))).flat())
  }
}

/** Visits every number below a power of ten once, in an order that defeats caches. */
export function scattered(index: number, count: number): number {
  return (index * 7919) % count
}
