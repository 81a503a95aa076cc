'use client'

import clsx from 'clsx'
import { scaleLinear } from 'd3-scale'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { stepPath } from '@/lib/core/features/autoscaling/chart-path'

export interface Series<Point> {
  name: string
  points: Point[]
  /** NaN leaves a gap. */
  valueOf(point: Point): number
  /** A text colour, and any classes for its stroke. */
  className: string
  area?: boolean
}

interface Props<Point> {
  label: string
  height: number
  end: number
  top: number
  series: Series<Point>[]
  formatTime(seconds: number): string
  unit?: string
  /** The time of the first tick, given the seconds between ticks. Default: 0. */
  firstTick?(every: number): number
  /** Moments to mark with a line. */
  marks?: number[]
  /** Lets a pointer or the arrow keys pick a moment. */
  cursor?: { label: string; seconds: number; step: number; text: string; onMove(seconds: number): void }
}

const MARGIN = { left: 48, right: 6, top: 8, bottom: 20 }
const TICK_SECONDS = [5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400]

/** The stretches that have readings. */
function splitAtGaps<Point>({ points, valueOf }: Series<Point>): Point[][] {
  if (points.length > 0 && !points.some((point) => Number.isNaN(valueOf(point)))) return [points]
  const runs: Point[][] = [[]]
  for (const point of points) {
    if (!Number.isNaN(valueOf(point))) runs.at(-1)!.push(point)
    else if (runs.at(-1)!.length > 0) runs.push([])
  }
  return runs.filter((run) => run.length > 0)
}

export function TimeChart<Point extends { seconds: number }>(props: Props<Point>): ReactNode {
  const { label, height, end, top, series, formatTime, unit = '', firstTick, marks = [], cursor } = props
  const box = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width))
    observer.observe(box.current!)
    return () => observer.disconnect()
  }, [])

  const count = Math.round(height / 50)
  const right = Math.max(width - MARGIN.right, MARGIN.left + 1)
  const x = scaleLinear([0, end], [MARGIN.left, right])
  const y = scaleLinear([0, top], [height - MARGIN.bottom, MARGIN.top])
    .nice(count)
    .clamp(true)
  const least = (end * 80) / (right - MARGIN.left)
  const tick = TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400
  const first = firstTick?.(tick) ?? 0
  const times = Array.from({ length: Math.floor((end - first) / tick) + 1 }, (_, index) => first + index * tick)

  return (
    <figure className="flex min-w-0 flex-col gap-1">
      <figcaption className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
        <span className="mr-auto font-medium text-ink">{label}</span>
        {series.map(({ name, className, area }, index) => (
          <span key={index} className="flex min-w-0 items-center gap-1.5">
            <svg aria-hidden width={14} height={8} className={clsx('shrink-0 stroke-current', className)}>
              <path d="M0,4H14" strokeWidth={area ? 8 : 2} opacity={area ? 0.25 : 1} />
            </svg>
            <span className="truncate">{name}</span>
          </span>
        ))}
      </figcaption>
      <div ref={box} className="relative rounded outline-accent has-focus-visible:outline-2" style={{ height }}>
        <svg role="img" aria-label={label} className="absolute size-full text-[11px]">
          {y
            .ticks(count)
            .filter(Number.isInteger)
            .map((value) => (
              <g key={value} transform={`translate(0,${Math.round(y(value)) + 0.5})`}>
                <line x1={MARGIN.left} x2={right} className="stroke-line" />
                <text x={MARGIN.left - 6} dy="0.32em" textAnchor="end" className="fill-muted">
                  {value}
                  {unit}
                </text>
              </g>
            ))}
          {times.map((seconds) => (
            <text
              key={seconds}
              x={x(seconds)}
              y={height - 4}
              textAnchor={x(seconds) > right - 24 ? 'end' : 'middle'}
              className="fill-muted"
            >
              {formatTime(seconds)}
            </text>
          ))}
          {marks.map((seconds, index) => (
            <path
              key={index}
              d={`M${x(seconds)},${y(0)}V${MARGIN.top}l-3,-5h6l-3,5`}
              className="fill-ink/50 stroke-ink/30"
            />
          ))}
          {series.map((one, index) => {
            const { name, valueOf, className, area } = one
            const path = splitAtGaps(one)
              .map((run) => stepPath(run, valueOf, { x, y }) + (area ? `V${y(0)}H${x(run[0]!.seconds)}Z` : ''))
              .join('')
            return area ? (
              <path key={index} d={path} className={clsx('fill-current opacity-20', className)} />
            ) : (
              <path
                key={index}
                data-series={name}
                d={path}
                strokeWidth={2}
                strokeLinejoin="round"
                className={clsx('fill-none stroke-current', className)}
              />
            )
          })}
          {cursor && (
            <line x1={x(cursor.seconds)} x2={x(cursor.seconds)} y1={MARGIN.top} y2={y(0)} className="stroke-ink/40" />
          )}
        </svg>
        {cursor && (
          <input
            type="range"
            aria-label={cursor.label}
            aria-valuetext={cursor.text}
            min={0}
            max={end}
            step={cursor.step}
            value={cursor.seconds}
            onChange={({ target }) => cursor.onMove(target.valueAsNumber)}
            onPointerMove={({ nativeEvent }) => cursor.onMove(x.invert(nativeEvent.offsetX + MARGIN.left))}
            className="absolute inset-y-0 h-full cursor-crosshair opacity-0"
            style={{ left: MARGIN.left, width: right - MARGIN.left }}
          />
        )}
      </div>
    </figure>
  )
}
