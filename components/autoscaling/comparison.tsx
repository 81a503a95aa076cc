import clsx from 'clsx'
import { ArrowDown, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '@/lib/core/features/autoscaling/compare'
import { span } from '@/lib/core/features/autoscaling/words'

const MEASURES = [
  { title: 'Under capacity', key: 'secondsUnderCapacity', format: span },
  { title: 'Pod-hours', key: 'podHours', format: (hours: number) => hours.toFixed(hours < 10 ? 2 : 0) },
  { title: 'Changes', key: 'changes', format: String },
] as const

/** Less is better in all three. */
export function Comparison({ current, proposed }: { current: Outcome; proposed: Outcome }): ReactNode {
  return (
    <dl className="grid grid-cols-3 divide-x rounded-md border tabular-nums">
      {MEASURES.map(({ title, key, format }) => {
        const [before, after] = [format(current[key]), format(proposed[key])]
        const [Arrow, colour] = proposed[key] < current[key] ? [ArrowDown, 'text-ok'] : [ArrowUp, 'text-warn']
        return (
          <div key={key} className="min-w-0 px-3 py-2">
            <dt className="text-xs text-muted">{title}</dt>
            <dd className="text-[15px] font-medium">{after}</dd>
            <dd className="flex items-center gap-1 text-xs text-muted">
              {before !== after && <Arrow aria-hidden className={clsx('size-3 shrink-0', colour)} />}
              {before === after ? 'as now' : `from ${before}`}
            </dd>
          </div>
        )
      })}
    </dl>
  )
}
