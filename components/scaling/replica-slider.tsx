'use client'

import { type KeyboardEvent, type ReactNode, useId, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Input } from '@/components/ui/fields'
import type { Slider } from '@/lib/core/features/scaling/scaling-view'
import { trackEnd } from '@/lib/core/features/scaling/slider-range'
import { SliderTrack } from './slider-track'

interface Props {
  label: string
  slider: Slider
  /** The proposed count as it was typed, which may be no count at all. */
  draft?: string
  onDraft(text: string): void
  onEnter(): void
  onEscape(): void
}

/** A whole number that is not negative, or undefined. The server says what is wrong with anything else. */
export function countIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\s*\d+\s*$/.test(text) ? Number(text) : undefined
}

/** Dragging, arrow keys and typing all only make a draft. Nothing is written until its review is applied. */
export function ReplicaSlider({ label, slider, draft, onDraft, onEnter, onEscape }: Props): ReactNode {
  const { count, band, ceiling } = slider
  const off = Boolean(useWhyOff()(slider))
  const noteId = useId()
  const value = countIn(draft) ?? count
  // The track must not stretch under the thumb, so only a typed count extends it.
  const [typed, setTyped] = useState(0)
  const end = Math.max(trackEnd(slider), draft === undefined ? 0 : typed)

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') onEnter()
    if (event.key === 'Escape') onEscape()
  }

  return (
    <div className="flex flex-col gap-1.5" onKeyDown={onKeyDown}>
      <div className="flex items-center gap-3">
        <div className="relative flex h-8 min-w-0 flex-1">
          <SliderTrack {...{ count, band, ceiling, value, end, off }} />
          <input
            type="range"
            aria-label={label}
            aria-describedby={noteId}
            aria-valuenow={value}
            min={0}
            max={end}
            value={value}
            disabled={off}
            onChange={({ target }) => onDraft(target.value)}
            className="relative w-full thumb-only"
          />
        </div>
        <Input
          type="number"
          aria-label={`Number of ${label.toLowerCase()}`}
          aria-invalid={(draft !== undefined && countIn(draft) === undefined) || undefined}
          min={0}
          value={draft ?? count}
          disabled={off}
          onChange={({ target }) => {
            setTyped(Math.min(countIn(target.value) ?? 0, 10_000))
            onDraft(target.value)
          }}
          className="w-16 pr-1"
        />
      </div>
      {(band || (ceiling !== undefined && ceiling <= end)) && (
        <p className="flex flex-wrap gap-x-3 text-xs">
          {band && (
            <span className="text-accent">
              Autoscaled {band.min}–{band.max}
            </span>
          )}
          {ceiling !== undefined && ceiling <= end && <span className="text-warn">Quota holds {ceiling}</span>}
        </p>
      )}
      <ControlNote id={noteId} control={slider} />
    </div>
  )
}
