import { useSyncExternalStore } from 'react'
import { usePortal } from '@/lib/client/portal'
import { cookieFor, type Preference, remember } from './preferences'

const listeners = new Set<() => void>()

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function readPreference(name: Preference): string {
  const start = `${cookieFor(name)}=`
  return (
    document.cookie
      .split('; ')
      .find((cookie) => cookie.startsWith(start))
      ?.slice(start.length) ?? ''
  )
}

export function setPreference(name: Preference, value: string): void {
  remember(name, value)
  for (const listener of listeners) listener()
}

export function usePreference(name: Preference): string {
  const { preferences } = usePortal()
  return useSyncExternalStore(
    subscribe,
    () => readPreference(name),
    () => preferences[name] ?? '',
  )
}
