'use client'

import type { ReactNode } from 'react'
import { StateBadge } from '@/components/changes/state-badge'
import { Card } from '@/components/ui/section'
import { Age } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { setQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { Transit } from './transit'

const MOST = 100

/** The holds, pull requests and syncs that wait, with the holds first. Nothing, if none does. */
export function ChangesInTransit(): ReactNode {
  const { namespace } = usePortal()
  const { rows = [], total = 0 } = useTopic({ type: 'changes', namespace, inTransit: true, count: MOST }).value ?? {}
  if (rows.length === 0) return null
  return (
    <Card className="max-h-64 shrink-0 overflow-y-auto">
      <ul aria-label="On the way through Git" className="divide-y">
        {rows
          .toSorted((a, b) => Number(!a.holds) - Number(!b.holds))
          .map((change) => (
            <li key={change.id} className="flex flex-col px-4 py-2">
              <div className="flex flex-wrap items-center gap-x-2">
                <StateBadge state={change.state} />
                <button
                  type="button"
                  onClick={() => setQuery({ change: change.id }, { push: true })}
                  className="min-h-6 text-left font-medium wrap-anywhere hover:underline"
                >
                  {change.summary}
                </button>
                <span className="text-muted wrap-anywhere">
                  {change.namespace} · {change.user} · <Age at={change.createdAt} ago />
                </span>
              </div>
              {change.message && <p className="text-muted wrap-anywhere">{change.message}</p>}
              <Transit change={change} />
            </li>
          ))}
        {total > MOST && <li className="px-4 py-2 text-muted">{`${total - MOST} older ones are under Changes.`}</li>}
      </ul>
    </Card>
  )
}
