'use client'

import { dequal } from 'dequal'
import { type ReactNode, useState } from 'react'
import { clockTime } from '@/components/ui/time'
import { useNow } from '@/lib/client/use-now'
import type { Reading } from '@/lib/core/features/autoscaling/explain'
import { TimeChart } from '@/components/ui/time-chart'

const MAX_SAMPLES = 2000
const COLOURS = ['text-accent', 'text-ok', 'text-warn', 'text-bad']

interface Seen {
  replicas: number
  ready: number
  readings: Reading[]
}

/** What the page has seen since it opened. The cluster keeps no such history. */
export function LiveChart(seen: Seen): ReactNode {
  const now = useNow()
  const [samples, setSamples] = useState([{ at: now, seen }])
  if (!dequal(samples.at(-1)!.seen, seen)) setSamples([...samples.slice(1 - MAX_SAMPLES), { at: now, seen }])

  const start = samples[0]!.at
  const points = [...samples, { at: now, seen }].map((sample) => ({
    seconds: Math.max(sample.at - start, 0) / 1000,
    ...sample.seen,
  }))
  const end = Math.max(60, Math.ceil(points.at(-1)!.seconds / 30) * 30)
  const formatTime = (seconds: number): string => clockTime(start + seconds * 1000)
  const metrics = seen.readings.map(({ label }, index) => {
    const valueOf = ({ readings }: Seen): number =>
      100 * (readings.find((other) => other.label === label)?.ratio ?? NaN)
    const read = points.filter((point) => !Number.isNaN(valueOf(point)))
    return { name: label, points: read, valueOf, className: COLOURS[index % COLOURS.length]! }
  })
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <TimeChart<Seen & { seconds: number }>
        label="Pods"
        {...{ end, formatTime }}
        height={110}
        top={Math.max(...points.map(({ replicas }) => replicas)) + 1}
        series={[
          { name: 'Ready', points, valueOf: ({ ready }) => ready, className: 'text-accent', area: true },
          { name: 'Desired', points, valueOf: ({ replicas }) => replicas, className: 'text-accent' },
        ]}
      />
      <TimeChart<Seen & { seconds: number }>
        label="Share of target"
        {...{ end, formatTime }}
        height={100}
        unit="%"
        top={metrics.flatMap((metric) => metric.points.map(metric.valueOf)).reduce((a, b) => Math.max(a, b), 150)}
        series={[
          {
            name: 'Target',
            points: [points[0]!, { ...points[0]!, seconds: end }],
            valueOf: () => 100,
            className: 'text-muted [stroke-dasharray:3_3] [stroke-width:1]',
          },
          ...metrics,
        ]}
      />
    </div>
  )
}
