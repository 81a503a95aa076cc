'use client'

import { type ReactNode, useMemo, useState } from 'react'
import type { Outcome, Scenario } from '@/lib/core/features/autoscaling/compare'
import { REASONS } from '@/lib/core/features/autoscaling/controller'
import { formatValue } from '@/lib/core/features/autoscaling/metrics'
import type { Moment } from '@/lib/core/features/autoscaling/simulate'
import { pods, span } from '@/lib/core/features/autoscaling/words'
import { TimeChart } from '@/components/ui/time-chart'

interface Props {
  scenario: Scenario
  current: Outcome
  proposed: Outcome
  /** There is no autoscaler today. */
  fixed: boolean
}

const valueOf = ({ replicas }: Pick<Moment, 'seconds' | 'replicas'>): number => replicas

function describe({ replicas, ready, wanted, reason }: Moment): string {
  const notes = [
    ready < replicas && `${ready} ready`,
    wanted !== undefined && wanted !== replicas && `wants ${wanted}`,
  ].filter(Boolean)
  return `${pods(replicas)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}. ${REASONS[reason]}`
}

export function PreviewChart({ scenario, current, proposed, fixed }: Props): ReactNode {
  const { load, metric, podCapacity, syncPeriodSeconds: step } = scenario
  const { moments } = proposed
  const [picked, setPicked] = useState<number>()
  const firstChange = moments.findIndex(({ replicas }) => replicas !== moments[0]!.replicas)
  const index = Math.max(
    0,
    Math.min(picked === undefined ? firstChange : Math.round(picked / step), moments.length - 1),
  )
  const { seconds } = moments[index]!
  const needed = useMemo(
    () => current.moments.map(({ seconds }) => ({ seconds, replicas: (load.at(seconds) ?? 0) / podCapacity })),
    [current, load, podCapacity],
  )
  const most = moments.reduce(
    (top, moment, at) => Math.max(top, moment.replicas, current.moments[at]!.replicas, needed[at]!.replicas),
    1,
  )
  const total = load.at(seconds)
  const lines = [
    [`At ${span(seconds)}`, total === null ? 'The load has no reading.' : `Load is ${formatValue(metric, total)}.`],
    ['Current', fixed ? `${pods(current.moments[index]!.replicas)}, fixed.` : describe(current.moments[index]!)],
    ['Proposed', describe(moments[index]!)],
  ]
  return (
    <>
      <TimeChart
        label="Pods over time"
        height={200}
        end={load.durationSeconds}
        top={most * 1.05}
        formatTime={span}
        series={[
          { name: 'Load, in full pods', points: needed, valueOf, className: 'text-muted', area: true },
          {
            name: 'Current',
            points: current.moments,
            valueOf,
            className: 'text-muted [stroke-dasharray:4_3]',
          },
          { name: 'Proposed', points: moments, valueOf, className: 'text-accent' },
        ]}
        cursor={{ label: 'Time in the preview', seconds, step, text: lines.flat().join(' '), onMove: setPicked }}
      />
      <dl className="grid grid-cols-[6rem_1fr] content-start gap-x-2 rounded-md bg-raised px-3 py-2 text-xs leading-5 max-sm:min-h-29">
        {lines.map(([term, text], line) => (
          <div key={line} className="contents">
            <dt className="text-muted">{term}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </>
  )
}
