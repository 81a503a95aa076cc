'use client'

import clsx from 'clsx'
import { type ReactNode, useState } from 'react'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import type { IntentInput } from '@/lib/core/registry'
import { ChangeStatus, useChange } from './change-status'
import { ReviewForm, type ReviewFormProps } from './review-form'

interface Props extends Pick<ReviewFormProps, 'id' | 'onReview' | 'children'> {
  /** Undefined while the control has no draft. Keep the component mounted, so that it can follow what it applied. */
  intent: IntentInput | undefined
  /** The draft is finished with: clear it. `applied` is absent if it was cancelled. */
  onClose(applied?: Change): void
  /** Without a frame of its own, as in a dialog. */
  bare?: boolean
  className?: string
}

/** The whole path of a change, in place: review, consent, Apply, follow, and undo. */
export function Review({ intent, onClose, bare, className, ...form }: Props): ReactNode {
  const [applied, setApplied] = useState<Change>()
  const [followUp, setFollowUp] = useState<Proposal>()
  const { change = applied } = useChange(applied?.id)
  if (intent && followUp) setFollowUp(undefined)
  if (!intent && !change) return null

  function follow(next: Change): void {
    setApplied(next)
    setFollowUp(undefined)
    if (intent) onClose(next)
  }

  const frame = intent || followUp ? 'border-accent p-4' : 'px-4 py-3'
  return (
    <div className={clsx('min-w-0', !bare && ['animate-appear rounded-lg border bg-surface', frame], className)}>
      {intent ? (
        <ReviewForm key="draft" proposal={{ intent }} onCancel={() => onClose()} onApplied={follow} {...form} />
      ) : followUp ? (
        <ReviewForm proposal={followUp} onCancel={() => setFollowUp(undefined)} onApplied={follow} />
      ) : (
        change && (
          <ChangeStatus
            change={change}
            onPropose={setFollowUp}
            onDismiss={bare ? undefined : () => setApplied(undefined)}
          />
        )
      )}
    </div>
  )
}

/** For a control that applies its review on Enter. */
export function submitForm(id: string): void {
  document.querySelector<HTMLFormElement>(`form[id="${id}"]`)?.requestSubmit()
}
