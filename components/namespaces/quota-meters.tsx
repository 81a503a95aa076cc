import clsx from 'clsx'
import type { ReactNode } from 'react'
import { formatAmount, isOver, type QuotaRow } from '@/lib/core/features/deploy/quota-words'

function Meter({ row, named }: { row: QuotaRow; named: boolean }): ReactNode {
  const { quota, resource, used, hard, after = used } = row
  const width = (amount: number): string => `${Math.min(100, hard > 0 ? (100 * amount) / hard : amount > 0 ? 100 : 0)}%`
  const over = isOver(row) || used > hard
  const full = !over && hard > 0 && after >= hard
  return (
    <li className="flex min-w-0 flex-col gap-1">
      <div className="flex items-baseline justify-between gap-2 text-xs">
        <span className="min-w-0 text-muted wrap-anywhere">
          {resource}
          {named && ` (${quota})`}
        </span>
        <span className={clsx('shrink-0 tabular-nums', over && 'font-medium text-bad', full && 'text-warn')}>
          {formatAmount(resource, used)}
          {after !== used && (
            <>
              {' '}
              → <b className="font-medium">{formatAmount(resource, after)}</b>
            </>
          )}{' '}
          of {formatAmount(resource, hard)}
          {over ? ', over' : full && ', full'}
        </span>
      </div>
      <div aria-hidden className="relative h-1.5 overflow-hidden rounded-full bg-line">
        <div
          className={clsx('absolute inset-y-0', over ? 'bg-bad' : full ? 'bg-warn' : 'bg-accent')}
          style={{ width: width(after) }}
        />
        {after !== used && <div className="absolute inset-y-0 bg-muted" style={{ width: width(used) }} />}
      </div>
    </li>
  )
}

/** Each limit of a namespace's quotas: what is used and, in a review, what will be. */
export function QuotaMeters({ rows }: { rows: QuotaRow[] }): ReactNode {
  const named = new Set(rows.map(({ quota }) => quota)).size > 1
  return (
    <ul aria-label="Quota" className="grid grid-cols-[repeat(auto-fill,minmax(14rem,1fr))] gap-x-6 gap-y-3">
      {rows.map((row) => (
        <Meter key={`${row.quota} ${row.resource}`} row={row} named={named} />
      ))}
    </ul>
  )
}
