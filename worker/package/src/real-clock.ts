/** setTimeout fires at once when given more than this. */
const LONGEST_TIMEOUT = 2 ** 31 - 1

/** Makes an engine's clock follow `Date.now()`, and wakes the engine at its deadlines. */
export class RealClock {
  readonly #advance: (milliseconds: number) => void
  /** The real time up to which the engine has been advanced. */
  #synced: number
  #timer: ReturnType<typeof setTimeout> | undefined
  #timerDue = Infinity

  constructor(engineTime: number, advance: (milliseconds: number) => void) {
    this.#synced = engineTime
    this.#advance = advance
  }

  /** Real time that the engine has not yet seen. */
  get lag(): number {
    return Math.max(0, Date.now() - this.#synced)
  }

  catchUp(): void {
    const { lag } = this
    if (lag === 0) return
    this.#synced += lag
    this.#advance(lag)
  }

  /** `delay` is the engine time left until its next deadline. Only a timer that is `awaited` keeps Node running. */
  wakeAfter(delay: number, awaited: () => boolean): void {
    const due = this.#synced + delay
    if (due !== this.#timerDue) {
      this.stop()
      this.#timerDue = due
      if (due < Infinity) this.#timer = setTimeout(() => this.#wake(), Math.min(Math.max(1, due - Date.now()), LONGEST_TIMEOUT))
    }
    if (typeof this.#timer === 'object') this.#timer[awaited() ? 'ref' : 'unref']()
  }

  stop(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#timerDue = Infinity
  }

  #wake(): void {
    this.stop()
    // Even when the timer was early, the engine's response is what sets the next one.
    if (this.lag === 0) this.#advance(0)
    else this.catchUp()
  }
}
