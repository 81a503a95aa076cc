import { useMemo, useSyncExternalStore } from 'react'
import { cookieFor, remember } from '@/components/shell/preferences'
import { usePortal } from '@/lib/client/portal'
import { MAX_FAVOURITES, parseFavourites } from '@/lib/core/features/apps/app-order'

/** A browser drops a cookie of over 4 kB. */
const MAX_LENGTH = 3000

const listeners = new Set<() => void>()

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

function readCookie(): string {
  const start = `${cookieFor('favourites')}=`
  return (
    document.cookie
      .split('; ')
      .find((cookie) => cookie.startsWith(start))
      ?.slice(start.length) ?? ''
  )
}

function toggle(key: string): void {
  const before = parseFavourites(readCookie())
  const next = before.includes(key) ? before.filter((other) => other !== key) : [...before, key]
  while (next.length > MAX_FAVOURITES || next.join('|').length > MAX_LENGTH) next.shift()
  remember('favourites', next.join('|'))
  for (const listener of listeners) listener()
}

/** This browser's favourite apps, each as its `favouriteKey`. */
export function useFavourites(): { favourites: string[]; toggle(key: string): void } {
  const { favourites: rendered } = usePortal()
  const text = useSyncExternalStore(subscribe, readCookie, () => rendered.join('|'))
  return useMemo(() => ({ favourites: parseFavourites(text), toggle }), [text])
}
