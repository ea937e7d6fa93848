/** The npm package's `redstep` command: the native program's own code, as WebAssembly. */

import { readFileSync } from 'node:fs'
import { initSync } from 'wasm:command'

// Starting the module runs its `main`.
initSync({ module: readFileSync(new URL('redstep.wasm', import.meta.url)) })
