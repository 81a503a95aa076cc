'use client'

import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Notice } from '@/components/ui/notice'
import { Card, Section } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useReply } from '@/lib/client/use-api'
import { useNow } from '@/lib/client/use-now'
import { setQuery, useQuery } from '@/lib/client/use-query'
import type { Usage } from '@/lib/core/features/usage/usage'
import { usagePath } from '@/lib/core/features/usage/usage-path'
import type { ObjectRef } from '@/lib/core/model/objects'
import { matchWord } from '@/lib/core/model/words'
import { AdviceSection } from './advice-section'
import { SourceNote } from './source-note'
import { UsageCharts } from './usage-charts'

const RANGES = ['1h', '6h', '1d', '7d', '30d'] as const
const REFRESH_MS = 30_000

/** An app's past in charts, and beneath them what it advises. */
export function UsageSection({ target }: { target: ObjectRef }): ReactNode {
  const { component, range: typed } = useQuery()
  const range = matchWord(RANGES, typed) ?? '1d'
  const turn = Math.floor(useNow() / REFRESH_MS)
  const { value: usage, error, current } = useReply<Usage>(usagePath('/usage', target, { range, component }), { turn })
  const isBrief = usage?.source.type === 'metrics-server'
  const actions = (
    <>
      {usage && usage.components.length > 1 && (
        <Segmented
          small
          label="Component"
          value={usage.component}
          options={usage.components.map((value) => ({ value }))}
          onChange={(component) => setQuery({ component })}
        />
      )}
      <Segmented
        small
        label="Range"
        value={range}
        options={RANGES.map((value) => ({ value }))}
        onChange={(range) => setQuery({ range })}
      />
    </>
  )
  return (
    <>
      <Section id="usage" title="Usage" hint={usage && <SourceNote source={usage.source} />} actions={actions}>
        {isBrief && <Notice>This is only what metrics-server has given since Trimtab started. {usage.note}</Notice>}
        {!usage && !error ? (
          <Skeleton className="h-96" />
        ) : (
          <Card aria-busy={!current} className={clsx('flex flex-col gap-2 p-4 tabular-nums', !current && 'opacity-60')}>
            {usage ? <UsageCharts usage={usage} /> : error && <ProblemState error={error} />}
          </Card>
        )}
      </Section>
      {usage &&
        (isBrief ? (
          <Section title="Advice" hint="It needs a Prometheus." />
        ) : (
          <AdviceSection key={usage.component} target={target} component={usage.component} />
        ))}
    </>
  )
}
