'use client'

import clsx from 'clsx'
import { Tag } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { HealthStrip } from '@/components/ui/health-strip'
import { SearchBox } from '@/components/ui/search-box'
import { usePortal } from '@/lib/client/portal'
import { useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { useTrouble } from '@/lib/client/use-trouble'
import { HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { type PodPlace, podsTopic } from '@/lib/core/live/page-topics'
import { PodTable } from './pod-table'
import { WatchLog } from './watch-log'

const ReviewDialog = dynamic(() => import('@/components/changes/review-dialog').then((module) => module.ReviewDialog))

/** The filters, the table and its watch log: of an app if `place` is given, else of the page's namespace. */
export function LivePods({ place }: { place?: PodPlace }): ReactNode {
  const { readOnly } = usePortal()
  const [from, setFrom] = useState<number>()
  const [doomed, setDoomed] = useState<PodRow>()
  const topic = podsTopic(useQuery(), place)
  const live = useTopic({ ...topic, from })
  useTrouble(live.value?.counts.failing)
  const { namespace, workloads, text, selector, health } = topic
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox label="Filter pods" className="flex-1 basis-32 sm:max-w-56" />
        <SearchBox
          name="selector"
          label="Label selector"
          placeholder="app=web, tier!=db"
          icon={Tag}
          invalid={live.error?.field === 'selector'}
          className="flex-1 basis-32 sm:max-w-56"
        />
        <div className="max-md:w-full md:ml-auto">
          <HealthStrip healths={HEALTHS} counts={live.value?.counts} />
        </div>
      </div>
      <div className={clsx('flex gap-3 max-xl:flex-col', !place && 'min-h-0 flex-1')}>
        <PodTable
          live={live}
          onFrom={setFrom}
          onDelete={readOnly ? undefined : setDoomed}
          withNamespace={!namespace}
          filtered={Boolean(text || selector || health)}
          className={place ? 'h-[258px] xl:flex-1' : 'min-h-0 flex-1'}
        />
        <WatchLog
          key={namespace}
          topic={{ type: 'transitions', namespace, workloads, text, selector }}
          className={clsx('shrink-0 max-xl:h-36 xl:w-[26rem]', place && 'xl:h-[258px]')}
        />
      </div>
      {doomed && (
        <ReviewDialog
          title="Delete a pod"
          intent={{ type: 'delete-pod', target: { kind: 'Pod', namespace: doomed.namespace, name: doomed.name } }}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </>
  )
}
