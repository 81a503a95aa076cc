'use client'

import { Play, RotateCw, Square, X } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { HealthStrip } from '@/components/ui/health-strip'
import { SearchBox } from '@/components/ui/search-box'
import { usePortal } from '@/lib/client/portal'
import { useTopic } from '@/lib/client/use-topic'
import { useTrouble } from '@/lib/client/use-trouble'
import { APP_HEALTHS } from '@/lib/core/features/apps/app-health'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { TopicOf } from '@/lib/core/live/topics'
import { listed } from '@/lib/core/model/words'
import { AppTable } from './app-table'
import type { BulkVerb } from './bulk-dialog'

const BulkDialog = dynamic(() => import('./bulk-dialog').then((module) => module.BulkDialog))

/** The apps of a topic, with their filters, and the way to stop, start or restart several at once. */
export function AppList({ topic }: { topic: TopicOf<'apps'> }): ReactNode {
  const { readOnly } = usePortal()
  const [from, setFrom] = useState<number>()
  const [chosen, setChosen] = useState<AppRow[]>([])
  const [verb, setVerb] = useState<BulkVerb>()
  const live = useTopic({ ...topic, from })
  const hidden = live.value?.hiddenKinds ?? []
  const unread = live.value?.unread ?? []
  useTrouble(live.value?.counts.failing)

  function closeBulk(applied: boolean): void {
    setVerb(undefined)
    if (applied) setChosen([])
  }

  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SearchBox label="Filter apps" />
        {chosen.length === 0 ? (
          <HealthStrip healths={APP_HEALTHS} counts={live.value?.counts} />
        ) : (
          <div role="group" aria-label="Selected apps" className="flex items-center gap-1.5">
            <span className="mr-1 whitespace-nowrap text-muted">{chosen.length} selected</span>
            <Button icon={Square} onClick={() => setVerb('stop')}>
              Stop
            </Button>
            <Button icon={Play} onClick={() => setVerb('start')}>
              Start
            </Button>
            <Button icon={RotateCw} onClick={() => setVerb('restart')}>
              Restart
            </Button>
            <Button variant="quiet" icon={X} aria-label="Clear the selection" onClick={() => setChosen([])} />
          </div>
        )}
      </div>
      <AppTable
        live={live}
        onFrom={setFrom}
        chosen={chosen}
        onChoose={readOnly ? undefined : setChosen}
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
      {verb && <BulkDialog verb={verb} apps={chosen} onClose={closeBulk} />}
    </>
  )
}
