'use client'

import { CircleAlert } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Suspect } from '@/components/diagnosis/suspect'
import type { TakeBack } from '@/components/timeline/revert-dialog'
import { Age } from '@/components/ui/time'
import { useHref } from '@/lib/client/use-query'
import { useTopic, useView } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { isJustBefore } from '@/lib/core/features/diagnosis/suspect'
import { changeBeforeTopic } from '@/lib/core/live/page-topics'
import { RowCluster } from '@/components/shell/cluster-tag'

/** Its cause, since when, and the change before it. */
export function FailingApp({ app, onTakeBack }: { app: AppRow; onTakeBack(intent: TakeBack): void }): ReactNode {
  const href = useHref()
  const { value, error } = useView('diagnosis', app)
  const finding = value?.findings.find(({ endedAt }) => !endedAt)
  const [last] = useTopic(value || error ? changeBeforeTopic(app, finding?.since) : undefined).value?.entries ?? []
  const suspect = last && isJustBefore(last.at, finding?.since)
  return (
    <li className="flex gap-2 px-4 py-2">
      <CircleAlert role="img" aria-label="Failing" className="mt-[5px] size-3.5 shrink-0 text-bad" />
      <div className="flex min-w-0 flex-1 flex-col gap-0.5 wrap-anywhere">
        <p className="leading-6">
          <RowCluster />
          <Link href={href(appPath(app))} prefetch={false} className="font-medium hover:underline">
            {app.namespace}/{app.name}
          </Link>{' '}
          <span className="mx-1 text-bad">{finding?.headline ?? app.note}</span>{' '}
          {finding?.since && (
            <span className="whitespace-nowrap text-muted">
              For <Age at={finding.since} />.
            </span>
          )}
        </p>
        {last && (
          <div className="flex items-baseline gap-2 text-xs">
            <span className="shrink-0 text-muted">{suspect ? 'Just before' : 'Last change'}</span>
            <Suspect entry={last} onTakeBack={suspect ? onTakeBack : undefined} />
          </div>
        )}
      </div>
    </li>
  )
}
