const settled = Promise.resolve()

/** Like `queueMicrotask`, which fake timers may have replaced. */
export function soon(work: () => void): void {
  void settled.then(work)
}
