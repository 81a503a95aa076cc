import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { Live } from '@/lib/client/use-topic'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { TopicValues } from '@/lib/core/live/topics'

/** It fits in one window of the list, so "all" needs no other read. */
export const MOST_CHOSEN = 100

export interface Selection {
  /** As they are now, where the list still shows them. */
  apps: AppRow[]
  uids: Set<string>
  /** Where the apps that match the filter stand. */
  all: 'none' | 'too-many' | 'chosen' | 'open'
  /** With `range`, every row from the one that was ticked last. */
  toggle(app: AppRow, range: boolean): void
  toggleAll(): void
  clear(): void
}

function apply(chosen: AppRow[], apps: AppRow[]): AppRow[] {
  const others = chosen.filter(({ uid }) => !apps.some((app) => app.uid === uid))
  const allChosen = chosen.length - others.length === apps.length
  return allChosen ? others : [...others, ...apps].slice(0, MOST_CHOSEN)
}

/** The ticked apps. They stay ticked when the filter changes, so a selection can be gathered from several. */
export function useSelection({ value, outdated }: Live<TopicValues['apps']>): Selection {
  const { rows, total = 0 } = value ?? {}
  const [chosen, setChosen] = useState<AppRow[]>([])
  // Through a ref, so that a row's change does not draw every row again.
  const shown = useRef(rows)
  useLayoutEffect(() => void (shown.current = rows))
  const anchor = useRef<string>(undefined)
  const uids = useMemo(() => new Set(chosen.map(({ uid }) => uid)), [chosen])
  const toggle = useCallback((app: AppRow, range: boolean) => {
    const all = shown.current ?? []
    const ends = [anchor.current, app.uid].map((uid) => all.findIndex((row) => row.uid === uid))
    const apps = range && !ends.includes(-1) ? all.slice(Math.min(...ends), Math.max(...ends) + 1) : [app]
    anchor.current = app.uid
    setChosen((before) => apply(before, apps))
  }, [])
  const toggleAll = useCallback(() => setChosen((before) => apply(before, shown.current ?? [])), [])
  const whole = rows?.length === total && !outdated && total > 0
  return {
    apps: chosen.map((app) => rows?.find(({ uid }) => uid === app.uid) ?? app),
    uids,
    all:
      total > MOST_CHOSEN ? 'too-many' : !whole ? 'none' : rows.every(({ uid }) => uids.has(uid)) ? 'chosen' : 'open',
    toggle,
    toggleAll,
    clear: () => setChosen([]),
  }
}
