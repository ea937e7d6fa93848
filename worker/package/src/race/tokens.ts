// Random tokens differ between runs, and no patch could stop that: a library may have taken its
// source of randomness, or a pool of bytes, long before. So the engine always gets the token of the
// first run, and the client always gets its own.
import type { Effect } from './model.ts'

/** A token has at least this many bytes, of which this many differ between two runs. */
const SHORTEST = 8
const FEWEST_DIFFERENCES = 4

/** The tokens of one run. */
export class Tokens {
  readonly #pairs: [own: string, first: string][] = []
  readonly #seen: Set<string>

  /** `seen` holds the tokens of earlier runs. Text that comes again is not random. */
  constructor(seen: Set<string>) {
    this.#seen = seen
  }

  toClient(bytes: string): string {
    return this.#pairs.reduceRight((text, [own, first]) => text.split(first).join(own), bytes)
  }

  toEngine(effects: Effect[]): Effect[] {
    if (this.#pairs.length === 0) return effects
    return effects.map(effect => (effect.kind === 'send' ? { ...effect, words: effect.words.map(word => this.#toEngine(word)) } : effect))
  }

  /** Finds the tokens by which a client's commands differ from those of an earlier run. */
  learn(effects: Effect[], earlier: Effect[]): void {
    for (const [index, effect] of effects.entries()) {
      const other = earlier[index]
      if (effect.kind !== 'send' || other?.kind !== 'send') continue
      for (let word = 1; word < effect.words.length; word++) this.#learn(this.#toEngine(effect.words[word]!), other.words[word] ?? '')
    }
  }

  #learn(own: string, first: string): void {
    if (own === first || own.length !== first.length || own.length < SHORTEST) return
    // Differences that are close together belong to one token.
    const spans: { start: number; end: number; differences: number }[] = []
    for (let at = 0; at < own.length; at++) {
      if (own[at] === first[at]) continue
      const span = spans.at(-1)
      if (span && at - span.end < SHORTEST) Object.assign(span, { end: at + 1, differences: span.differences + 1 })
      else spans.push({ start: at, end: at + 1, differences: 1 })
    }
    for (const span of spans) {
      const start = Math.max(0, Math.min(span.start, span.end - SHORTEST))
      const end = Math.max(span.end, start + SHORTEST)
      const pair: [string, string] = [own.slice(start, end), first.slice(start, end)]
      const isNumber = /^[\d.]+$/.test(own.slice(span.start, span.end) + first.slice(span.start, span.end))
      if (span.differences < FEWEST_DIFFERENCES || isNumber || this.#seen.has(pair[0])) continue
      this.#seen.add(pair[0]).add(pair[1])
      this.#pairs.push(pair)
    }
  }

  #toEngine(word: string): string {
    return this.#pairs.reduce((text, [own, first]) => text.split(own).join(first), word)
  }
}
