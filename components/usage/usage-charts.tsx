'use client'

import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { Moment } from '@/components/ui/time'
import { type Series, TimeChart } from '@/components/ui/time-chart'
import { useHref } from '@/lib/client/use-query'
import { DAY, peak, type Usage, type Values } from '@/lib/core/features/usage/usage'

interface Point {
  seconds: number
  index: number
}

interface Chart {
  label: string
  /** The larger unit is taken once the values reach a few of it. */
  units?: [unit: string, size: number][]
  lines: [name: string, values: Values, className: string][]
}

const LOOKS = {
  used: 'text-accent',
  request: 'text-muted [stroke-dasharray:4_3]',
  limit: 'text-warn [stroke-dasharray:1_4]',
}

function listCharts({ cpu, memory, pods, restarts, requests, limits }: Usage): Chart[] {
  const ofAll = (values: Values): Values =>
    values.map((value, index) => (value && pods[index] ? value * pods[index] : null))
  const against = (used: Values, request: Values, limit: Values): Chart['lines'] => [
    ['Used', used, LOOKS.used],
    ['Requested', request, LOOKS.request],
    ['Limit', limit, LOOKS.limit],
  ]
  return [
    {
      label: 'CPU, all pods',
      units: [
        ['m', 0.001],
        ['', 1],
      ],
      lines: against(cpu, ofAll(requests.cpu), ofAll(limits.cpu)),
    },
    {
      label: 'Memory, fullest pod',
      units: [
        ['Mi', 2 ** 20],
        ['Gi', 2 ** 30],
      ],
      lines: against(memory, requests.memory, limits.memory),
    },
    { label: 'Pods', lines: [['Pods', pods, LOOKS.used]] },
    { label: 'Restarts', lines: [['Restarts', restarts, 'text-warn']] },
  ]
}

/** Four charts that share one cursor. */
export function UsageCharts({ usage }: { usage: Usage }): ReactNode {
  const { start, step, cpu, changes } = usage
  const href = useHref()
  const [picked, setPicked] = useState<number>()
  const points = cpu.map((_, index) => ({ index, seconds: index * step }))
  const last = Math.max(
    cpu.findLastIndex((value) => value !== null),
    0,
  )
  const index = Math.max(0, Math.min(picked === undefined ? last : Math.round(picked / step), points.length - 1))
  const end = Math.max(points.length, 1) * step
  const dateAt = (seconds: number): Date => new Date((start + seconds) * 1000)
  const local = start - dateAt(0).getTimezoneOffset() * 60
  const format = end > 2 * DAY ? ({ day: 'numeric', month: 'short' } as const) : ({ timeStyle: 'short' } as const)
  const marks = changes.map(({ at }) => Math.min(Date.parse(at) / 1000 - start, end))
  const near = changes.filter((_, place) => Math.abs(marks[place]! - index * step) <= Math.max(end / 100, step))

  return (
    <>
      <div className="grid gap-x-6 gap-y-4 md:grid-cols-2">
        {listCharts(usage).map(({ label, units, lines }) => {
          const shown = lines.filter(([, values], place) => place === 0 || peak(values) > 0)
          const most = Math.max(...shown.map(([, values]) => peak(values)))
          const [unit, size] = units?.findLast(([, size]) => most >= 4 * size) ?? units?.[0] ?? ['', 1]
          const series = shown.map(([name, values, className]): Series<Point> => {
            const value = values[index] ?? undefined
            const reading =
              value === undefined
                ? '–'
                : `${Number((value / size).toFixed(size === 1 || unit === 'Gi' ? 2 : 0))}${unit}`
            return {
              name: `${name} ${reading}`,
              points,
              className,
              valueOf: (point) => (values[point.index] ?? NaN) / size,
            }
          })
          return (
            <TimeChart
              key={label}
              {...{ label, end, series, unit, marks }}
              height={units ? 180 : 110}
              top={Math.max((most / size) * 1.05, 2)}
              firstTick={(every) => (every - (local % Math.min(every, DAY))) % Math.min(every, DAY)}
              formatTime={(seconds) => dateAt(seconds).toLocaleString('en-GB', format)}
              cursor={{
                label: `Time in ${label}`,
                seconds: index * step,
                step,
                text: `${dateAt(index * step).toLocaleString('en-GB')}: ${series.map(({ name }) => name).join(', ')}`,
                onMove: setPicked,
              }}
            />
          )
        })}
      </div>
      <p className="flex min-h-5 flex-wrap gap-x-3 text-xs text-muted">
        <span>
          Readings at <Moment at={dateAt(index * step).getTime()} />
        </span>
        {near.slice(0, 3).map(({ id, summary }) => (
          <Link key={id} href={href('/changes', { change: id })} className="text-ink underline">
            {summary}
          </Link>
        ))}
        {near.length === 0 && changes.length > 0 && <span>Point at a mark to see its change.</span>}
      </p>
    </>
  )
}
