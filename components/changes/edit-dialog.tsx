'use client'

import type { ReactNode } from 'react'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { Dialog } from '@/components/ui/dialog'
import { setQuery } from '@/lib/client/use-query'
import type { IntentInput } from '@/lib/core/registry'
import { ReviewForm } from './review-form'

interface Props {
  title: string
  /** Undefined until the fields amount to a change. */
  intent: IntentInput | undefined
  /** The intent's fields whose refusals `children` show. */
  fields?: string[]
  onClose(): void
  children?: (errorAt: (field: string) => string | undefined) => ReactNode
}

/** A few fields above their review. What opened it may go with the change, so that is followed in its own dialog. */
export function EditDialog({ title, intent, fields = [], onClose, children }: Props): ReactNode {
  const { review, errorAt } = useFieldErrors(intent ? fields : [])
  return (
    <Dialog title={title} onClose={onClose}>
      {children?.(errorAt)}
      {intent && (
        <div className={`${children ? 'border-t pt-4' : ''} ${review.className}`}>
          <ReviewForm
            proposal={{ intent }}
            onReview={review.onReview}
            onCancel={onClose}
            onApplied={({ id }) => {
              onClose()
              setQuery({ change: id })
            }}
          />
        </div>
      )}
    </Dialog>
  )
}
