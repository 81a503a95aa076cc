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
