'use client'

import { createContext, type ReactNode, use, useCallback, useState, useSyncExternalStore } from 'react'
import type { Topic, ValueOf } from '@/lib/core/live/topics'
import { placeOf, topicKey, viewTopic } from '@/lib/core/live/wire'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import type { View, ViewName } from '@/lib/core/registry'
import { type Connection, liveStore } from './live-store'
import { usePortal } from './portal'

type Results = Record<string, Result<unknown>>

const PreloadedContext = createContext<Results>({})

/** Gives the topics that the server read for the first screen to the hooks beneath. */
export function Preloaded({ results, children }: { results: Results; children: ReactNode }): ReactNode {
  return <PreloadedContext value={results}>{children}</PreloadedContext>
}

/** With neither a value nor an error, it is loading. */
export interface Live<Value> {
  value?: Value
  error?: ProblemData
  /** The topic has just changed, and this is still the answer to the one before. */
  outdated?: boolean
}

const nothing = (): undefined => undefined

/** A topic's value, kept live. Pass undefined to subscribe to nothing. */
export function useTopic<T extends Topic>(topic: T | undefined): Live<ValueOf<T>> {
  const { cluster, pageCluster } = usePortal()
  const key = topic && topicKey({ ...topic, cluster })
  const preloaded = use(PreloadedContext)[topic && cluster === pageCluster ? topicKey(topic) : '']
  const subscribe = useCallback((listener: () => void) => (key ? liveStore().subscribe(key, listener) : nothing), [key])
  const streamed = useSyncExternalStore(subscribe, () => (key ? liveStore().results.get(key) : undefined), nothing)

  // Rows stay on screen while their successors load, so that typing in a filter or scrolling never blanks the page.
  // Never those of another place, though: in an outage they would stay there under the wrong name.
  const place = topic && `${cluster} ${placeOf(topic)}`
  const [last, setLast] = useState({ key, place, result: preloaded })
  if (streamed && streamed !== last.result) setLast({ key, place, result: streamed })
  if (!key) return {}
  const live =
    streamed ?? (last.result && last.place === place ? { ...last.result, outdated: last.key !== key } : preloaded)
  return (live ?? {}) as Live<ValueOf<T>>
}

export function useView<Name extends ViewName>(name: Name, target: Target | undefined): Live<View<Name>> {
  return useTopic(target && viewTopic(name, target)) as Live<View<Name>>
}

export function useConnection(): Connection | undefined {
  const subscribe = useCallback((listener: () => void) => liveStore().watchConnection(listener), [])
  return useSyncExternalStore(subscribe, () => liveStore().connection, nothing)
}
