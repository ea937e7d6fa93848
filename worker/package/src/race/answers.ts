// What the value that a property returns says.
import { types } from 'node:util'

export type Answer = 'true' | 'nothing' | 'unclear'

/** How deep a list of lists is searched. */
const DEPTH = 8

/** Of any value but `false`. A property that `wasEarly` returned before Redis had answered it. */
export function answerOf(value: unknown, wasEarly: boolean): Answer {
  if (value === undefined) return 'nothing'
  return !value || wasEarly || [value].flat(DEPTH).some(mayHideFailure) ? 'unclear' : 'true'
}

/** A failure, or a check that has not been made: a function, a promise or a pipeline. */
function mayHideFailure(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === false || typeof value === 'function'
  const isRejection = 'status' in value && value.status === 'rejected'
  return isRejection || 'exec' in value || types.isNativeError(value) || types.isPromise(value)
}
