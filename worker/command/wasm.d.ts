/** The `redstep-cli` crate; the build resolves this name to wasm-bindgen's output. */
declare module 'wasm:command' {
  export function initSync(source: { module: BufferSource }): unknown
}
