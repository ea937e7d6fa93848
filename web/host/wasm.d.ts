/** The `redstep-web` crate; the build resolves this name to wasm-bindgen's output. */
declare module 'wasm:page' {
  export interface Options {
    /** `site` owns the window's address and title, and saves work; the others sit in someone else's page. */
    layout: 'site' | 'lesson' | 'console'
    /** A language tag such as `en` or `zh-CN`. The default is the browser's. */
    language?: string
    /** `light` or `dark`. Anything else follows the system. */
    theme?: string
    /** For the layout `console`: which of the engine's consoles to show. */
    console?: number
  }

  export interface Progress {
    step: number
    /** The guide's page, from 1, and how many it has. Both are 0 without a guide. */
    page: number
    pages: number
    /** The English names of the properties that have broken. */
    broken: string[]
    /** No client has anything left to do. */
    finished: boolean
    /** The exercise is passed. */
    solved: boolean
  }

  /** Keep a reference: once this is garbage-collected, the app is removed. */
  export class Mounted {
    /** Puts the focus in the console, with `text` typed so far. */
    takeTyping(text: string): void
    setLanguage(tag: string): void
    setTheme(name: string): void
    /** Removes the app, and ends its worker unless another app shares that. */
    free(): void
  }

  /** A session for elements to share. Its worker ends once it and all its apps are freed. */
  export class Engine {
    constructor(host: import('./host.ts').Host)
    /** Starts over with a name for the host's `lessonText`, or else with the sandbox. */
    open(lesson: string | undefined, variant: string | undefined): void
    mount(element: HTMLElement, options: Options): Mounted
    /** These two wait for the session to open, and run in order. `protocol/src/request.rs` has their meaning. */
    runExample(console: number, text: string, once: boolean, onRefusal: (message: string) => void): void
    traceScript(source: string, keys: string, args: string, onRefusal: (message: string) => void): void
    /** Reports once the session is open and whenever its progress may have changed, or that it could not open. */
    watch(onProgress: (progress: Progress) => void, onFailure: (message: string) => void): void
    free(): void
  }

  export function mount(element: HTMLElement, host: import('./host.ts').Host, options: Options): Mounted

  export default function init(source: {
    module_or_path: BufferSource | WebAssembly.Module | Promise<WebAssembly.Module>
  }): Promise<unknown>
}
