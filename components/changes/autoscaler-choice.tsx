'use client'

import { type ReactNode, useState } from 'react'
import { Segmented } from '@/components/ui/segmented'
import type { Result } from '@/lib/core/model/problem'

type Answer = 'pin' | 'min'

interface Wiring {
  autoscaler?: Answer
  onReview(result: Result<unknown>): void
  /** Nothing until a review has asked. */
  choice: ReactNode
}

const OPTIONS = [
  { value: 'pin', label: 'Pin the count' },
  { value: 'min', label: 'Move the minimum' },
] as const

/** For an intent that may turn out to hold a count that an autoscaler owns. */
export function AutoscalerChoice({ children }: { children(wiring: Wiring): ReactNode }): ReactNode {
  const [asked, setAsked] = useState(false)
  const [autoscaler, setAutoscaler] = useState<Answer>()
  return children({
    autoscaler,
    onReview: ({ error }) => error?.field === 'autoscaler' && setAsked(true),
    choice: asked && (
      <Segmented<Answer> label="Under the autoscaler" value={autoscaler} options={OPTIONS} onChange={setAutoscaler} />
    ),
  })
}
