/** The `redstep-web` crate; the build resolves this name to wasm-bindgen's output. */
declare module 'wasm:page' {
  export interface Options {
    /** `site` owns the window's address and title, and saves work; the others sit in someone else's page. */
    layout: 'site' | 'lesson' | 'console'
    /** A name for the host's `lessonText`. Without one, the app is a sandbox. The site ignores it. */
    lesson?: string
    variant?: string
    /** A language tag such as `en` or `zh-CN`. The default is the browser's. */
    language?: string
    /** `light` or `dark`. Anything else follows the system. */
    theme?: string
    /** For the layout `console`: the example's text, and which of the engine's consoles to use. */
    commands?: string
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
    /** Draws another app on this one's engine. */
    mountSharing(element: HTMLElement, options: Options): Mounted
    /** Calls `listener` once the app is ready, and whenever its progress may have changed. */
    watch(listener: (progress: Progress) => void): void
    setLanguage(tag: string): void
    setTheme(name: string): void
    /** Removes the app, and ends its worker unless another app shares that. */
    free(): void
  }

  export function mount(element: HTMLElement, host: import('./host.ts').Host, options: Options): Mounted

  export default function init(source: {
    module_or_path: BufferSource | WebAssembly.Module | Promise<WebAssembly.Module>
  }): Promise<unknown>
}
