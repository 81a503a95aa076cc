import { useMemo } from 'react'
import { readPreference, setPreference, usePreference } from '@/components/shell/use-preference'
import { MAX_FAVOURITES, parseFavourites } from '@/lib/core/features/apps/app-order'

/** They travel in a cookie and in the stream's URL, and proxies limit both. */
const MAX_LENGTH = 2000

function toggle(key: string): void {
  const before = parseFavourites(readPreference('favourites'))
  const next = before.includes(key) ? before.filter((other) => other !== key) : [...before, key]
  while (next.length > MAX_FAVOURITES || next.join('|').length > MAX_LENGTH) next.shift()
  setPreference('favourites', next.join('|'))
}

/** This browser's favourite apps, each as its `favouriteKey`. */
export function useFavourites(): { favourites: string[]; toggle(key: string): void } {
  const text = usePreference('favourites')
  return useMemo(() => ({ favourites: parseFavourites(text), toggle }), [text])
}
