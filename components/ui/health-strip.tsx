'use client'

import clsx from 'clsx'
import type { ReactNode } from 'react'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { type AnyHealth, HEALTH_LOOKS } from './health'

interface Props<H> {
  healths: readonly H[]
  counts?: Partial<Record<AnyHealth, number>>
}

const CHIP =
  'flex h-8 items-center gap-1.5 rounded-md px-2 whitespace-nowrap text-muted hover:bg-raised aria-pressed:bg-raised aria-pressed:text-ink'

/** Counts everything by health; each count is a filter. */
export function HealthStrip<H extends AnyHealth>({ healths, counts }: Props<H>): ReactNode {
  const chosen = useQuery().health
  const all = healths.reduce((sum, health) => sum + (counts?.[health] ?? 0), 0)
  const figure = (count = 0): ReactNode => (
    <b className="font-medium text-ink tabular-nums">{counts ? count.toLocaleString('en') : '–'}</b>
  )
  return (
    <div role="group" aria-label="Filter by health" className="flex flex-wrap gap-0.5">
      <button type="button" aria-pressed={!chosen} onClick={() => setQuery({ health: undefined })} className={CHIP}>
        {figure(all)} All
      </button>
      {healths.map((health) => {
        const { word, icon: Icon, mark } = HEALTH_LOOKS[health]
        const count = counts?.[health]
        return (
          <button
            key={health}
            type="button"
            aria-pressed={chosen === health}
            onClick={() => setQuery({ health: chosen === health ? undefined : health })}
            className={clsx(CHIP, !count && chosen !== health && 'max-sm:hidden')}
          >
            <Icon aria-hidden className={clsx('size-3.5', count ? mark : 'opacity-60')} />
            {figure(count)} {word}
          </button>
        )
      })}
    </div>
  )
}
