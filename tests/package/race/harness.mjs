import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import Redis from 'ioredis'
import { createClient } from 'redis'
import { findRace } from 'redstep/race'

export const sleep = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds))
export const ioredis = url => new Redis(url)
export const nodeRedis = url => createClient({ url }).connect()

/** Any command through either library. */
export function send(redis, ...words) {
  return redis.call ? redis.call(...words) : redis.sendCommand(words.map(String))
}

/** The clock is no part of a test, so the search gets all the time that it needs. */
export async function expectVerdict(outcome, options, pattern = /./) {
  const verdict = await findRace({ connect: ioredis, seconds: 600, ...options })
  assert.equal(verdict.outcome, outcome, String(verdict))
  assert.match(String(verdict), pattern)
  return verdict
}

/** `body` gets a function like `expectVerdict`, once for each library. */
export function testBoth(name, body) {
  describe(name, () => {
    for (const connect of [ioredis, nodeRedis]) {
      test(connect.name, () => body((outcome, options, pattern) => expectVerdict(outcome, { connect, ...options }, pattern)))
    }
  })
}

export function stepsOf(verdict) {
  return String(verdict).match(/^ +\d+ +\d+\.\d{3}s .*$/gm) ?? []
}
