/** A seeded stand-in for `Math.random`: SplitMix32, drawn twice for the 53 bits of a double. */
export function randomSource(seed: number, stream = 0): () => number {
  let state = Math.imul(seed, 0x2c1b3c6d) ^ Math.imul(stream + 1, 0x85ebca6b)
  const next = () => {
    let bits = (state = (state + 0x9e3779b9) | 0)
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad)
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97)
    return (bits ^ (bits >>> 15)) >>> 0
  }
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53
}
