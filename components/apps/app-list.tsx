'use client'

import { Play, RotateCw, SlidersHorizontal, Square, Tag, X } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { HealthStrip } from '@/components/ui/health-strip'
import { SearchBox } from '@/components/ui/search-box'
import { usePortal } from '@/lib/client/portal'
import { useTopic } from '@/lib/client/use-topic'
import { useTrouble } from '@/lib/client/use-trouble'
import { APP_HEALTHS } from '@/lib/core/features/apps/app-health'
import { WINDOW } from '@/lib/core/live/page-topics'
import type { TopicOf } from '@/lib/core/live/topics'
import { capitalised, listed } from '@/lib/core/model/words'
import { AppTable } from './app-table'
import type { BulkVerb } from './bulk-dialog'
import { useSelection } from './use-selection'
import { ALL } from '@/lib/core/live/wire'

const BulkDialog = dynamic(() => import('./bulk-dialog').then((module) => module.BulkDialog))

const VERBS = [
  ['scale', SlidersHorizontal],
  ['release', Tag],
  ['stop', Square],
  ['start', Play],
  ['restart', RotateCw],
] as const

/** The apps of a topic, with their filters, and the way to change several at once. */
export function AppList({ topic }: { topic: TopicOf<'apps'> }): ReactNode {
  const { readOnly, cluster } = usePortal()
  const [from, setFrom] = useState<number>()
  const [verb, setVerb] = useState<BulkVerb>()
  const live = useTopic({ ...topic, from })
  const selection = useSelection(live)
  const chosen = selection.apps
  const { total = 0, unlinked = [], partlyMeasured } = live.value ?? {}
  const hidden = live.value?.hiddenKinds ?? []
  const unread = live.value?.unread ?? []
  useTrouble(live.value?.counts.failing)

  function closeBulk(applied: boolean): void {
    setVerb(undefined)
    if (applied) selection.clear()
  }

  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SearchBox label="Filter apps" />
        {chosen.length === 0 ? (
          <HealthStrip healths={APP_HEALTHS} counts={live.value?.counts} />
        ) : (
          <div role="group" aria-label="Selected apps" className="flex flex-wrap items-center gap-1.5">
            <span className="mr-1 whitespace-nowrap text-muted">{chosen.length} selected</span>
            {VERBS.map(([one, icon]) => (
              <Button key={one} icon={icon} onClick={() => setVerb(one)}>
                {capitalised(one)}
              </Button>
            ))}
            <Button variant="quiet" icon={X} aria-label="Clear the selection" onClick={selection.clear} />
          </div>
        )}
      </div>
      <AppTable
        live={live}
        onFrom={(wanted) => setFrom(total > WINDOW ? wanted : undefined)}
        selection={readOnly || cluster === ALL ? undefined : selection}
        filtered={Boolean(topic.text || topic.health)}
        className="min-h-64 flex-[1_1_0]"
      />
      {hidden.length > 0 && (
        <p className="text-xs text-muted">
          You may not list {listed(hidden, 'disjunction')} objects here, so none is shown.
        </p>
      )}
      {unread.length > 0 && (
        <p className="text-xs text-muted">
          You may not list {listed(unread, 'disjunction')} here, so an app may be worse off than it reads.
        </p>
      )}
      {unlinked.length > 0 && (
        <p className="text-xs text-muted">
          You may not list {listed(unlinked, 'disjunction')} objects here, so an app may be public or autoscaled without
          showing it.
        </p>
      )}
      {partlyMeasured && (
        <p className="text-xs text-muted">
          Usage is read for only some of these namespaces. Filter the list for the rest.
        </p>
      )}
      {verb && <BulkDialog verb={verb} apps={chosen} onClose={closeBulk} />}
    </>
  )
}
