// Timing, and tables in Markdown, ready for docs/performance.md.

/** Operation number `index`. It gives whether the reply was right. */
export type Operation = (index: number) => Promise<boolean>

/** Operations a second, each awaited before the next, after a warm-up. */
export async function rate(name: string, operation: Operation, warmUpMs = 300, measureMs = 500): Promise<number> {
  let index = 0
  async function runFor(milliseconds: number): Promise<number> {
    const [start, first] = [performance.now(), index]
    do if (!(await operation(index++))) throw new Error(`wrong reply in ${name}`)
    while (performance.now() - start < milliseconds)
    return ((index - first) * 1000) / (performance.now() - start)
  }
  await runFor(warmUpMs)
  return runFor(measureMs)
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!
}

export function rounded(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 })
}

export function printTable(title: string, header: string[], rows: string[][]): void {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`
  console.log([`\n${title}\n`, line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n'))
}
