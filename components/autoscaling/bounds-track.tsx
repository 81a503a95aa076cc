'use client'

import { Slider } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { useForm } from './draft-fields'

const THUMB = 'block size-4 cursor-grab rounded-full border-2 border-accent bg-surface shadow-sm'

/** The minimum and the maximum as two thumbs, with the present count and the quota's ceiling marked. */
export function BoundsTrack(): ReactNode {
  const { view, draft, setDraft } = useForm()
  const ceiling = view.context.quota?.pods
  const whole = (value: unknown, otherwise: number): number =>
    typeof value === 'number' && value >= 0 ? value : otherwise
  const min = whole(draft.minReplicas, 1)
  const max = Math.max(whole(draft.maxReplicas, min), min)
  // The track must not stretch under a thumb, so it keeps its length for the whole of a drag.
  const [held, setHeld] = useState<number>()
  const end = held ?? Math.max(20, Math.ceil((Math.max(max, view.replicas) * 1.25) / 10) * 10)
  const least = view.keeper?.scalesToZero || min === 0 ? 0 : 1
  const mark = (count: number): { left: string } => ({ left: `${(100 * count) / end}%` })
  return (
    <div className="flex flex-col">
      <Slider.Root
        value={[min, max]}
        max={end}
        onPointerDown={() => setHeld(end)}
        onLostPointerCapture={() => setHeld(undefined)}
        onValueChange={([low = min, high = max]) =>
          setDraft({ ...draft, minReplicas: Math.max(low, least), maxReplicas: Math.max(high, 1) })
        }
        className="relative flex h-7 touch-none items-center select-none"
      >
        <Slider.Track className="relative mx-2 h-1 grow rounded-full bg-line">
          <Slider.Range className="absolute h-full rounded-full bg-accent" />
          <span className="absolute -inset-y-1 w-0.5 -translate-x-1/2 bg-ink" style={mark(view.replicas)} />
          {ceiling !== undefined && ceiling <= end && (
            <span className="absolute -inset-y-1.5 w-0.5 -translate-x-1/2 bg-warn" style={mark(ceiling)} />
          )}
        </Slider.Track>
        <Slider.Thumb aria-label="Fewest pods" className={THUMB} />
        <Slider.Thumb aria-label="Most pods" className={THUMB} />
      </Slider.Root>
      <p className="relative mx-2 h-4 text-xs whitespace-nowrap text-muted">
        <span className="absolute -translate-x-1/2" style={mark(view.replicas)}>
          Now {view.replicas}
        </span>
        {ceiling !== undefined && ceiling <= end ? (
          <span className="float-right text-warn">Quota holds {ceiling}</span>
        ) : (
          <span aria-hidden className="float-right">
            {end}
          </span>
        )}
      </p>
    </div>
  )
}
