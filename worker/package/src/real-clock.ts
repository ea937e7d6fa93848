/** setTimeout fires at once when given more than this. */
const LONGEST_TIMEOUT = 2 ** 31 - 1

interface Timer {
  due: number
  /** Fake timers come and go, and a timer belongs to the functions that were in place when it was set. */
  set: typeof setTimeout
  cancel(): void
}

/** Makes an engine's clock follow `Date.now()`, and wakes the engine at its deadlines. */
export class RealClock {
  readonly #move: (milliseconds: number) => void
  /** The reading of `Date.now()` that the engine last followed. */
  #synced: number
  #timer: Timer | undefined

  /** `move` gets a negative time when the clock is set back, as it is when fake timers end. */
  constructor(now: number, move: (milliseconds: number) => void) {
    this.#synced = now
    this.#move = move
  }

  /** Time that the engine has not yet seen. */
  get lag(): number {
    return Date.now() - this.#synced
  }

  catchUp(): void {
    const { lag } = this
    if (lag === 0) return
    this.#synced += lag
    this.#move(lag)
  }

  /** `delay` is the engine time left until a deadline that somebody awaits, or else infinite. */
  wakeAfter(delay: number): void {
    const due = this.#synced + delay
    if (due === Infinity) return this.stop()
    if (due === this.#timer?.due && this.#timer.set === setTimeout) return
    this.stop()
    const handle = setTimeout(() => this.#wake(), Math.min(Math.max(1, due - Date.now()), LONGEST_TIMEOUT))
    this.#timer = { due, set: setTimeout, cancel: clearTimeout.bind(globalThis, handle) }
  }

  stop(): void {
    this.#timer?.cancel()
    this.#timer = undefined
  }

  #wake(): void {
    this.#timer = undefined
    // Even when the timer was early, the engine's response is what sets the next one.
    if (this.lag === 0) this.#move(0)
    else this.catchUp()
  }
}
