import clsx from 'clsx'
import type { CSSProperties, ReactNode } from 'react'
import type { Slider } from '@/lib/core/features/scaling/scaling-view'

interface Props extends Pick<Slider, 'count' | 'band' | 'ceiling'> {
  value: number
  end: number
  off: boolean
}

/** Drawn beneath the thumb: the count now, the count proposed, the autoscaler's band and the quota's ceiling. */
export function SliderTrack({ count, band, ceiling, value, end, off }: Props): ReactNode {
  const at = (place: number): number => (100 * Math.min(place, end)) / end
  const span = (from: number, to: number): CSSProperties => ({ left: `${at(from)}%`, width: `${at(to) - at(from)}%` })
  const bar = 'absolute top-1/2 -translate-y-1/2 rounded-full'
  return (
    <div aria-hidden className="pointer-events-none absolute inset-x-2 inset-y-0">
      {band && (
        <div className={clsx(bar, 'h-3.5 border border-accent/40 bg-accent-soft')} style={span(band.min, band.max)} />
      )}
      <div className={clsx(bar, 'h-1 w-full bg-line')} />
      {ceiling !== undefined && ceiling < end && (
        <div className={clsx(bar, 'h-1 bg-warn/35')} style={span(ceiling, end)} />
      )}
      <div className={clsx(bar, 'h-1 bg-accent/35')} style={span(0, Math.max(count, value))} />
      <div className={clsx(bar, 'h-1', off ? 'bg-edge' : 'bg-accent')} style={span(0, Math.min(count, value))} />
      {value !== count && (
        <div className={clsx(bar, 'h-3 w-0.5 -translate-x-1/2 bg-accent')} style={{ left: `${at(count)}%` }} />
      )}
      {ceiling !== undefined && ceiling <= end && (
        <div className={clsx(bar, 'h-4 w-0.5 -translate-x-1/2 bg-warn')} style={{ left: `${at(ceiling)}%` }} />
      )}
    </div>
  )
}
