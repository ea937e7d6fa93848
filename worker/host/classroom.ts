/** A teacher's tools, which the page calls on a worker of their own. */

import { checkLesson, csvHeader, describeLesson, grade, lessonsFor, splitWork, ungraded, withoutSolution } from 'wasm:worker'

const TOOLS = { checkLesson, csvHeader, describeLesson, grade, lessonsFor, splitWork, ungraded, withoutSolution }

export type Tools = typeof TOOLS
export interface ToolCall {
  tool: keyof Tools
  args: unknown[]
}
export interface Problem {
  message: { en: string; zh: string }
  line: number
  column: number
}
export type ToolAnswer = { result: unknown } | { problems: Problem[] }

export function isToolCall(request: unknown): request is ToolCall {
  return typeof request === 'object' && request !== null && 'tool' in request
}

/** A tool refuses a lesson by throwing its problems. Anything else that it throws is a trap. */
export function callTool({ tool, args }: ToolCall): ToolAnswer {
  try {
    return { result: (TOOLS[tool] as (...args: unknown[]) => unknown)(...args) }
  } catch (thrown) {
    if (Array.isArray(thrown)) return { problems: thrown as Problem[] }
    throw thrown
  }
}
