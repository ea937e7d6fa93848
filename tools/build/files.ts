import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** Contents by relative path. */
export type Files = Record<string, string | Uint8Array>

/** Makes `directory` hold these files and nothing else. */
export function writeDirectory(directory: string, files: Files): void {
  rmSync(directory, { recursive: true, force: true })
  for (const [name, contents] of Object.entries(files)) {
    const path = join(directory, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, contents)
  }
}
