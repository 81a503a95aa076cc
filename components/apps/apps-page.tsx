'use client'

import { type ReactNode, useState } from 'react'
import { FullPage } from '@/components/shell/full-page'
import { HealthStrip } from '@/components/ui/health-strip'
import { SearchBox } from '@/components/ui/search-box'
import { PageTitle } from '@/components/ui/section'
import { useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { APP_HEALTHS } from '@/lib/core/apps/app-health'
import { appsTopic } from '@/lib/core/live/page-topics'
import { listed } from '@/lib/core/words'
import { AppTable } from './app-table'

export function AppsPage(): ReactNode {
  const [from, setFrom] = useState<number>()
  const topic = appsTopic(useQuery())
  const live = useTopic({ ...topic, from })
  const hidden = live.value?.hiddenKinds ?? []
  return (
    <FullPage>
      <PageTitle>Apps</PageTitle>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SearchBox label="Filter apps" />
        <HealthStrip healths={APP_HEALTHS} counts={live.value?.counts} />
      </div>
      <AppTable
        live={live}
        onFrom={setFrom}
        filtered={Boolean(topic.text || topic.health)}
        className="min-h-0 flex-1"
      />
      {hidden.length > 0 && (
        <p className="text-xs text-muted">
          You may not list {listed(hidden, 'disjunction')} objects here, so none is shown.
        </p>
      )}
    </FullPage>
  )
}
