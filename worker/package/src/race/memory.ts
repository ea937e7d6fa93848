// What each client did after each history. A client is taken to be a function of its inputs, so a
// history that is known needs no run; each run that repeats one puts that to the test.
import type { Effect, Input, Mode, Reaction } from './model.ts'

/** The longest lap of a loop that is recognised, in inputs. */
const LONGEST_LAP = 16

export interface Node {
  id: number
  edges: Map<string, Edge>
  /** How it was first reached. */
  from?: { node: Node; input: Input; reaction: Reaction; signature: string }
}

export interface Edge {
  reaction: Reaction
  to: Node
}

export class Memory {
  /** Each client's node before its first input. */
  readonly roots: Node[]
  readonly #mode: Mode
  #nodes = 0
  readonly #numbers = new Map<string, number>()

  constructor(clients: number, mode: Mode) {
    this.#mode = mode
    this.roots = Array.from({ length: clients }, () => this.#node())
  }

  /** Without merging, clients may share anything, so they have one history between them. */
  placeOf({ client }: Input): number {
    return this.#mode.merges ? client : 0
  }

  recall(node: Node, input: Input, now: number): Edge | undefined {
    const key = keyOf(input)
    return node.edges.get(key) ?? node.edges.get(`${now} ${key}`)
  }

  learn(node: Node, input: Input, now: number, reaction: Reaction): Edge {
    const key = reaction.readClock ? `${now} ${keyOf(input)}` : keyOf(input)
    const edge = { reaction, to: this.#node({ node, input, reaction, signature: key + describe(reaction.effects) }) }
    node.edges.set(key, edge)
    return edge
  }

  /** A small number that stands for the text. */
  numberOf(text: string): number {
    if (!this.#numbers.has(text)) this.#numbers.set(text, this.#numbers.size + 1)
    return this.#numbers.get(text)!
  }

  #node(from?: Node['from']): Node {
    return { id: this.#nodes++, edges: new Map(), from }
  }
}

/** If the history of `node` ends with the same lap twice, the ways into each node of the second lap, in order. */
export function repeatedLap(node: Node): NonNullable<Node['from']>[] | undefined {
  const past: NonNullable<Node['from']>[] = []
  for (let from = node.from; from && past.length < 2 * LONGEST_LAP; from = from.node.from) {
    if (from.reaction.readClock) break
    past.push(from)
  }
  for (let length = 1; 2 * length <= past.length; length++) {
    const lap = past.slice(0, length)
    if (lap.every(({ signature }, index) => signature === past[index + length]!.signature)) return lap.reverse()
  }
}

/** A handshake's replies hold statistics and the connection's number, which libraries do not act on. */
function keyOf(input: Input): string {
  return JSON.stringify(input.kind === 'data' && input.handshake ? { ...input, bytes: input.bytes.match(/^-/gm)?.length } : input)
}

/** Equal for effects that are the same to the schedule. */
export function describe(effects: Effect[]): string {
  return JSON.stringify(effects.map(effect => (effect.kind === 'step' ? [effect.client, effect.step] : effect)))
}
