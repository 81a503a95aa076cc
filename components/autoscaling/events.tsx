import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Age } from '@/components/ui/time'
import type { ScalingEvent } from '@/lib/core/features/autoscaling/autoscaling-view'

export function Events({ events }: { events: ScalingEvent[] }): ReactNode {
  if (events.length === 0) return null
  return (
    <ul aria-label="Recent scaling events" className="flex flex-col gap-1 text-xs text-muted">
      {events.map(({ id, at, message, isWarning }) => (
        <li key={id} className="flex gap-2">
          <span className="w-16 shrink-0">
            <Age at={at} ago />
          </span>
          <span title={message} className={clsx('line-clamp-2 min-w-0 wrap-anywhere', isWarning && 'text-warn')}>
            {message}
          </span>
        </li>
      ))}
    </ul>
  )
}
