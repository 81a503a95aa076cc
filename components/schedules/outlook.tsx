import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import { Moment } from '@/components/ui/time'
import type { Schedule } from '@/lib/core/features/schedules/schedule'

const OUTCOMES = {
  sleeps: { label: 'Sleeps', tone: 'neutral' },
  left: { label: 'Left alone', tone: 'warn' },
  blocked: { label: 'Blocked', tone: 'bad' },
} as const

/** Its next transitions, in its own time zone, and what it saves. */
export function Outlook({ schedule, count }: { schedule: Schedule; count: number }): ReactNode {
  const { next, timeZone, savesWeekly: saves } = schedule
  const round = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 })
  return (
    <div className="flex flex-col gap-1 text-muted">
      <ol aria-label="Next transitions" className="flex flex-wrap gap-x-4">
        {next.slice(0, count).map(({ at, action }) => (
          <li key={at}>
            {action === 'sleep' ? 'Sleeps' : 'Wakes'}{' '}
            <span className="text-ink">
              <Moment at={at} timeZone={timeZone} />
            </span>
          </li>
        ))}
        <li>{timeZone}</li>
      </ol>
      {saves.podHours > 0 && (
        <p>
          Saves <span className="text-ink">{round(saves.podHours)} pod-hours</span> in the next week, which request{' '}
          {round(saves.cpuHours)} core-hours and {round(saves.memoryGibHours)} GiB-hours.
        </p>
      )}
    </div>
  )
}

export function AppOutcomes({ apps }: { apps: Schedule['apps'] }): ReactNode {
  return (
    <ul aria-label="Its apps" className="flex max-h-56 flex-col gap-1 overflow-y-auto" tabIndex={0}>
      {apps.map(({ app, state, message }) => (
        <li key={`${app.kind} ${app.name}`} className="grid grid-cols-[5rem_minmax(0,1fr)] items-start gap-2">
          <Badge tone={OUTCOMES[state].tone} className="w-fit">
            {OUTCOMES[state].label}
          </Badge>
          <span className="text-muted wrap-anywhere">
            <span className="font-medium text-ink">{app.name}</span> {message}
          </span>
        </li>
      ))}
    </ul>
  )
}
