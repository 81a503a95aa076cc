'use client'

import { type ReactNode, useSyncExternalStore } from 'react'
import { useNow } from '@/lib/client/use-now'
import { formatAge } from '@/lib/core/model/duration'

const never = (): (() => void) => () => {}

/** Only the browser knows its time zone, so local times wait for it. */
function useInBrowser(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  )
}

export function clockTime(at: number): string {
  return new Date(at).toTimeString().slice(0, 8)
}

/** "5m12s" as kubectl prints it, kept moving. */
export function Age({ at, ago }: { at: number | string | undefined; ago?: boolean }): ReactNode {
  const now = useNow()
  const time = typeof at === 'string' ? Date.parse(at) : at
  const title = useInBrowser() && time !== undefined ? new Date(time).toString().slice(4, 33) : undefined
  // The page's clock moves once a second, so something new can be a moment ahead of it.
  return (
    <time title={title}>
      {formatAge(time, Math.max(now, time ?? now))}
      {ago && ' ago'}
    </time>
  )
}

/** "Mon 4 Jan, 07:00", in the viewer's time zone unless another is given. */
export function Moment({ at, timeZone }: { at: number | string; timeZone?: string }): ReactNode {
  const date = new Date(at)
  const zone = useInBrowser() ? timeZone : (timeZone ?? 'UTC')
  const day = date.toLocaleDateString('en-GB', { timeZone: zone, weekday: 'short', day: 'numeric', month: 'short' })
  const time = date.toLocaleTimeString('en-GB', { timeZone: zone, timeStyle: 'short' })
  return (
    <time dateTime={date.toISOString()} suppressHydrationWarning>
      {day.replace(',', '')}, {time}
    </time>
  )
}

/** For a datetime-local input. */
export function toLocalInput(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}
