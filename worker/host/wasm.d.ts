/** The `redstep-worker` crate; the build resolves this name to wasm-bindgen's output. */
declare module 'wasm:worker' {
  /** Requests and messages are those of the `redstep-protocol` crate. */
  export class WorkerSession {
    static start(): WorkerSession
    handle(request: unknown): unknown
    hasWork(): boolean
    work(): unknown
  }

  export default function init(source: { module_or_path: BufferSource | WebAssembly.Module }): Promise<unknown>
}
