const ENDED = Symbol.for('redstep.endedPatches')

type Ended = WeakMap<object, PropertyDescriptor | undefined>

/** Patches that ended while a later one lay over them, with what each replaced. Every copy of this module shares it. */
function ended(): Ended {
  return ((globalThis as { [ENDED]?: Ended })[ENDED] ??= new WeakMap())
}

/** Replaces a property until the returned function is called. Patches of one property may end in any order. */
export function replace(owner: object, name: string, value: unknown): () => void {
  let before = Object.getOwnPropertyDescriptor(owner, name)
  Object.defineProperty(owner, name, { value, configurable: true, writable: true, enumerable: before?.enumerable })
  return () => {
    if (Reflect.get(owner, name) !== value) return void ended().set(value as object, before)
    while (before && ended().has(before.value as object)) before = ended().get(before.value as object)
    if (before) Object.defineProperty(owner, name, before)
    else Reflect.deleteProperty(owner, name)
  }
}
