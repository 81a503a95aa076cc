'use client'

import { type ReactNode, useState } from 'react'
import { Input, Select } from '@/components/ui/fields'
import { toLocalInput } from '@/components/ui/time'
import { useNow } from '@/lib/client/use-now'

export interface Timing {
  at?: string
  for?: string
}

const HOUR_MS = 3_600_000
const WHILES = { '1h': 'For an hour', '4h': 'For 4 hours', '1d': 'For a day', '3d': 'For 3 days', '7d': 'For a week' }
const QUIET = 'h-6! text-xs'

interface Draft {
  /** As their inputs hold them. */
  start?: string
  end?: string
  length?: string
}

function toTiming({ start, end, length }: Draft, now: number): Timing {
  const at = start ? new Date(start) : undefined
  // An end that is not after the start goes to the server as it is, which refuses it by name.
  const seconds = end && Math.round((Number(new Date(end)) - Number(at ?? now)) / 1000)
  return { at: at?.toISOString(), for: end ? `${seconds}s` : length }
}

/** When a change is made, and for how long. */
export function TimingChoice({ onChange }: { onChange(timing: Timing): void }): ReactNode {
  const now = useNow()
  const [draft, setDraft] = useState<Draft>({})
  const { start, end, length } = draft
  function change(fields: Draft): void {
    setDraft({ ...draft, ...fields })
    onChange(toTiming({ ...draft, ...fields }, now))
  }
  const hourAfter = (time: number): string => toLocalInput((Math.floor(time / HOUR_MS) + 2) * HOUR_MS)
  const timeInput = (label: string, key: 'start' | 'end'): ReactNode => (
    <Input
      type="datetime-local"
      aria-label={label}
      required
      min={toLocalInput(now)}
      defaultValue={draft[key]}
      onChange={({ target }) => target.value && change({ [key]: target.value })}
      className={QUIET}
    />
  )
  return (
    <>
      <Select
        aria-label="When"
        value={start ? 'later' : ''}
        onChange={({ target }) => change({ start: target.value ? hourAfter(now) : undefined })}
        className={QUIET}
      >
        <option value="">Now</option>
        <option value="later">Later</option>
      </Select>
      {start && timeInput('Start', 'start')}
      <Select
        aria-label="For how long"
        value={end ? 'until' : (length ?? '')}
        onChange={({ target: { value } }) =>
          change(
            value === 'until'
              ? { end: hourAfter(start ? Date.parse(start) : now), length: undefined }
              : { end: undefined, length: value || undefined },
          )
        }
        className={QUIET}
      >
        <option value="">For good</option>
        {Object.entries(WHILES).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
        <option value="until">Until</option>
      </Select>
      {end && timeInput('End', 'end')}
    </>
  )
}
