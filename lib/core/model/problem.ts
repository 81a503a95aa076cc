// Every page loads this file, and zod would add a sixth to their script.
import type { z } from 'zod'

export type ProblemStatus = 400 | 401 | 403 | 404 | 409 | 413 | 422 | 429 | 500 | 503

/** A problem as plain data: what routes, actions and streams send. */
export type ProblemData = { status: ProblemStatus; code: string; message: string; field?: string }

/** The one error type. Its message says what happened, to which object, and what to do next. */
export class Problem extends Error {
  // Next loads a module several times, so `instanceof` cannot be trusted.
  readonly isProblem = true
  readonly field?: string

  constructor(
    readonly status: ProblemStatus,
    readonly code: string,
    message: string,
    options: { field?: string; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause })
    this.field = options.field
  }
}

export function isProblem(error: unknown): error is Problem {
  return error instanceof Error && 'isProblem' in error
}

export function errorMessage(error: unknown): string {
  // Of any network fault, fetch says only "fetch failed", and a host with several addresses says nothing.
  if (error instanceof TypeError && error.cause) return errorMessage(error.cause)
  if (error instanceof AggregateError && !error.message) return errorMessage(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

export function toProblemData(error: unknown): ProblemData {
  if (!isProblem(error)) return { status: 500, code: 'internal', message: `Trimtab failed: ${errorMessage(error)}` }
  return { status: error.status, code: error.code, message: error.message, ...(error.field && { field: error.field }) }
}

/** Server actions return errors as values: React hides the message of a thrown one. */
export type Result<T> = { value: T; error?: undefined } | { value?: undefined; error: ProblemData }

export async function attempt<T>(work: () => Promise<T>): Promise<Result<T>> {
  try {
    return { value: await work() }
  } catch (error) {
    return { error: toProblemData(error) }
  }
}

/** Parses an input, or throws a 400 that names the first field at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'This is missing.' : undefined),
  })
  if (result.success) return result.data
  const issue = result.error.issues[0]!
  const unknown = issue.code === 'unrecognized_keys'
  const field = [...issue.path, ...(unknown ? issue.keys.slice(0, 1) : [])].join('.')
  const message = unknown ? 'This name is unknown. Check its spelling and letter case.' : issue.message
  throw new Problem(400, 'bad-input', field ? `${field}: ${message}` : message, { field: field || undefined })
}

export function isUnreachable(error: unknown): boolean {
  return isProblem(error) && error.status === 503
}
