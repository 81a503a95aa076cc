import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Age } from '@/components/ui/time'
import type { Milestone } from '@/lib/core/features/diagnosis/pod-view'
import { formatDuration } from '@/lib/core/model/duration'

/** Each step of a pod's start, timed from its creation. */
export function Timeline({ steps }: { steps: Milestone[] }): ReactNode {
  const start = steps[0]?.at ?? 0
  return (
    <ol className="flex gap-1">
      {steps.map(({ title, at }, index) => (
        <li key={title} className="min-w-0 flex-1 text-xs">
          <div aria-hidden className={clsx('mb-1.5 h-1 rounded-full', at === undefined ? 'bg-edge' : 'bg-ok')} />
          <p className={clsx('font-medium', at === undefined && 'text-muted')}>{title}</p>
          <p className="text-muted">
            {at === undefined ? (
              'Not yet'
            ) : index === 0 ? (
              <Age at={at} ago />
            ) : (
              `+${formatDuration(Math.max(0, at - start))}`
            )}
          </p>
        </li>
      ))}
    </ol>
  )
}
