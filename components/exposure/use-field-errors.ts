import { useId, useState } from 'react'
import type { ProblemData, Result } from '@/lib/core/model/problem'

interface FieldErrors {
  /** Spread on the Review. */
  review: { id: string; onReview(result: Result<unknown>): void; className: string }
  errorAt(field: string): string | undefined
}

/** Brings a review's refusal to the field that it names, and spares the review from saying it twice. */
export function useFieldErrors(fields: string[]): FieldErrors {
  const id = useId()
  const [error, setError] = useState<ProblemData>()
  const errorAt = (field: string): string | undefined =>
    fields.includes(field) && `${error?.field}.`.startsWith(`${field}.`)
      ? error?.message.replace(`${error.field}: `, '')
      : undefined
  const className = fields.some(errorAt) ? '[&_form>[role=alert]]:hidden' : ''
  return { review: { id, onReview: (result) => setError(result.error), className }, errorAt }
}
