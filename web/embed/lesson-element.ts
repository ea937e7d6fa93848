/** `<redstep-lesson>`: a whole lesson, or the sandbox. It loads as it nears the viewport. */

import type { Progress } from 'wasm:page'
import type { Lesson } from './app.ts'
import { make } from './dom.ts'
import { RedstepElement } from './element.ts'

const NEAR_VIEWPORT = '300px'

export class LessonElement extends RedstepElement {
  static observedAttributes = ['lang', 'theme', 'name', 'src', 'variant', 'group']

  readonly #nearby = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && this.#show(), {
    rootMargin: NEAR_VIEWPORT,
  })
  /** What the engine last said, which it may have done for a console while the lesson was far away. */
  #progress: Progress | undefined

  get lesson(): Lesson {
    const src = this.attribute('src')
    return { name: this.attribute('name'), src: src && new URL(src, document.baseURI).href, variant: this.attribute('variant') }
  }

  override reportProgress(progress: Progress): void {
    this.#progress = progress
    if (this.mounted) super.reportProgress(progress)
  }

  forgetRun(): void {
    this.#progress = undefined
  }

  protected groupName(): string | undefined {
    return this.attribute('group')
  }

  protected draw(): void {
    this.#progress = undefined
    this.#nearby.observe(this)
  }

  #show(): void {
    this.#nearby.disconnect()
    void this.withEngine((running) => {
      const container = make('div', { className: 'embed' })
      this.root.replaceChildren(container)
      this.mount(running, container, { layout: 'lesson' })
      if (this.#progress) this.reportProgress(this.#progress)
    })
  }
}
