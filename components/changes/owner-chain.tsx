import { ChevronRight, PenLine } from 'lucide-react'
import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import { nameOf } from '@/lib/core/model/objects'
import type { Review } from '@/lib/core/model/review'

/** From the object up to whatever owns it, with the one that is written marked. */
export function OwnerChain({ owners }: Pick<Review, 'owners'>): ReactNode {
  if (owners.length < 2) return null
  return (
    <ol aria-label="Chain of owners" className="flex flex-wrap items-center gap-1">
      {owners.map((owner, index) => (
        <li key={nameOf(owner)} className="flex min-w-0 items-center gap-1">
          {index > 0 && <ChevronRight aria-hidden className="size-3 shrink-0 text-muted" />}
          <Badge tone={owner.writes ? 'accent' : 'neutral'} icon={owner.writes ? PenLine : undefined}>
            {nameOf(owner)}
            {owner.unreadable && ' (unreadable)'}
            {owner.writes && <span className="sr-only"> (written)</span>}
          </Badge>
        </li>
      ))}
    </ol>
  )
}
