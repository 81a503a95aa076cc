'use client'

import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import { useTopic } from '@/lib/client/use-topic'

/** How many requests, in any namespace, the caller could approve. */
export function WaitingBadge(): ReactNode {
  const waiting = useTopic({ type: 'requests', state: 'pending', count: 0 }).value?.waiting
  if (!waiting) return null
  return (
    <Badge tone="accent" className="tabular-nums">
      {waiting}
      <span className="sr-only"> waiting for you</span>
    </Badge>
  )
}
