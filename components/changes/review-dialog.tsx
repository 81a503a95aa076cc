'use client'

import { type ReactNode, useState } from 'react'
import { Dialog } from '@/components/ui/dialog'
import type { IntentInput } from '@/lib/core/registry'
import { Review } from './review'

/** For an intent that has no place of its own on the page. */
export function ReviewDialog({
  title,
  intent,
  onClose,
}: {
  title: string
  intent: IntentInput
  onClose(): void
}): ReactNode {
  const [applied, setApplied] = useState(false)
  return (
    <Dialog title={title} onClose={onClose}>
      <Review
        bare
        intent={applied ? undefined : intent}
        onClose={(change) => (change ? setApplied(true) : onClose())}
      />
    </Dialog>
  )
}
