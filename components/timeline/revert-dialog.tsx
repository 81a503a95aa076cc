'use client'

import { type ReactNode, useState } from 'react'
import { AutoscalerChoice } from '@/components/changes/autoscaler-choice'
import { Review } from '@/components/changes/review'
import { Dialog } from '@/components/ui/dialog'
import type { IntentInput } from '@/lib/core/registry'

/** Takes back a change made through Trimtab, or a write made elsewhere. */
export type TakeBack = Extract<IntentInput, { type: 'undo' | 'revert' }>

export function RevertDialog({ revert, onClose }: { revert: TakeBack; onClose(): void }): ReactNode {
  const [applied, setApplied] = useState(false)
  const isUndo = revert.type === 'undo'
  return (
    <Dialog title={isUndo ? 'Undo a change' : 'Revert'} onClose={onClose}>
      <AutoscalerChoice>
        {({ autoscaler, onReview, choice }) => (
          <Review
            bare
            intent={applied ? undefined : isUndo ? revert : { ...revert, autoscaler }}
            onReview={onReview}
            onClose={(change) => (change ? setApplied(true) : onClose())}
          >
            {!isUndo && choice}
          </Review>
        )}
      </AutoscalerChoice>
    </Dialog>
  )
}
