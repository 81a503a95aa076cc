'use client'

import clsx from 'clsx'
import { type ReactNode, useMemo, useState } from 'react'
import { Checkbox, Field, Input } from '@/components/ui/fields'
import { awakeHours, type Lines, readWeek, type Week, writeWeek } from '@/lib/core/features/schedules/week'

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun']
const clock = (hour: number): string => `${String(hour % 24).padStart(2, '0')}:00`

/** The waking hours of a week. Dragging across it sets them, and the fields beside it do the same by keyboard. */
export function WeekGrid({ lines, onChange }: { lines: Lines; onChange(lines: Lines): void }): ReactNode {
  const { sleep, wake } = lines
  const [week, hours] = useMemo(() => [readWeek({ sleep, wake }), awakeHours({ sleep, wake })], [sleep, wake])
  const [anchor, setAnchor] = useState<[day: number, hour: number]>()
  const base: Week = week ?? { days: [0, 1, 2, 3, 4], from: '07:00', to: '20:00' }
  const change = (fields: Partial<Week>): void => onChange(writeWeek({ ...base, ...fields }))

  function dragTo(day: number, hour: number): void {
    if (!anchor) return
    const [first, last] = [Math.min(anchor[0], day), Math.max(anchor[0], day)]
    const days = first === last ? [...new Set([...base.days, day])] : [...DAYS.keys()].slice(first, last + 1)
    change({ days, from: clock(Math.min(anchor[1], hour)), to: clock(Math.max(anchor[1], hour) + 1) })
  }

  return (
    <div role="group" aria-label="Waking hours" className="flex flex-col gap-2">
      <div
        onPointerUp={() => setAnchor(undefined)}
        onPointerLeave={() => setAnchor(undefined)}
        className="grid grid-cols-[3.75rem_repeat(24,minmax(0,1fr))] gap-px select-none"
      >
        <span />
        {[0, 3, 6, 9, 12, 15, 18, 21].map((hour) => (
          <span key={hour} aria-hidden className="col-span-3 text-xs text-muted">
            {hour}
          </span>
        ))}
        {DAYS.map((name, day) => (
          <div key={name} className="contents">
            <Checkbox
              checked={week?.days.includes(day) ?? false}
              disabled={week?.days.length === 1 && week.days[0] === day}
              onChange={({ target }) =>
                change({ days: [...base.days.filter((other) => other !== day), ...(target.checked ? [day] : [])] })
              }
            >
              {name}
            </Checkbox>
            {hours.slice(day * 24, day * 24 + 24).map((share, hour) => (
              <span
                key={hour}
                data-cell={`${name} ${hour}`}
                onPointerDown={() => setAnchor([day, hour])}
                onPointerEnter={() => dragTo(day, hour)}
                className={clsx(
                  'cursor-crosshair rounded-[2px]',
                  share === 0 ? 'bg-raised' : share < 1 ? 'bg-accent/40' : 'bg-accent/80',
                )}
              />
            ))}
          </div>
        ))}
      </div>
      <div className="flex flex-wrap items-end gap-3">
        {(['from', 'to'] as const).map((key) => (
          <Field key={key} label={key === 'from' ? 'Awake from' : 'Awake until'}>
            {(wiring) => (
              <Input
                {...wiring}
                type="time"
                value={week?.[key] ?? ''}
                onChange={({ target }) => target.value && change({ [key]: target.value })}
              />
            )}
          </Field>
        ))}
        <p className="pb-1.5 text-xs text-muted">
          {week ? 'Coloured hours are awake. Drag to set them.' : 'The cron lines say more than this grid can edit.'}
        </p>
      </div>
    </div>
  )
}
