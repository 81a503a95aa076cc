import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { compareRows } from '@/lib/core/model/row'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import type { Grant } from './feed'
import { podScope } from './pod-feeds'
import { PodSource } from './pod-source'

/** A reader that is further behind than this gets a fresh snapshot in place of the changes. */
const MAX_PENDING = 5000

export interface PodDelta {
  reset: boolean
  upsert: PodRow[]
  remove: string[]
}

/** Each read gives what has changed since the last; the first gives all. */
export async function grantPodDeltas(caller: Caller, namespace?: string): Promise<Grant<PodDelta>> {
  const scope = await podScope(caller, namespace)
  return {
    key: JSON.stringify(scope),
    open(wake) {
      let pending: Map<string, PodRow | undefined> | undefined
      const row = (before?: PodRow, after?: PodRow): void => {
        if (before === after) return
        pending?.set((after ?? before)!.uid, after)
        if (pending && pending.size > MAX_PENDING) pending = undefined
        wake()
      }
      const pods = new PodSource(watcherFor(caller), scope, { row, status: wake })
      const { source } = pods
      return {
        read() {
          source.throwIfFailed()
          if (source.loading() || pending?.size === 0) return undefined
          const changes = pending && [...pending]
          pending = new Map()
          if (!changes) return { reset: true, upsert: pods.rows().sort(compareRows), remove: [] }
          return {
            reset: false,
            upsert: changes.flatMap(([, pod]) => pod ?? []),
            remove: changes.flatMap(([uid, pod]) => (pod ? [] : uid)),
          }
        },
        status: () => source.status(),
        close: () => pods.close(),
      }
    },
  }
}
