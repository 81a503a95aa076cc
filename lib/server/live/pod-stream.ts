import { compareRows } from '@/lib/core/kube/row'
import type { PodRow } from '@/lib/core/pods/pod-row'
import { type Caller, watcherOf } from '@/lib/server/auth/caller'
import { eventStream, formatEvent } from './event-stream'
import type { Grant } from './feed'
import { podScope } from './pod-feeds'
import { Source } from './source'
import { Subscription } from './subscription'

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
      const source = new Source<PodRow>(watcherOf(caller), scope, { row, status: wake })
      return {
        read() {
          source.throwIfFailed()
          if (source.loading() || pending?.size === 0) return undefined
          const changes = pending && [...pending]
          pending = new Map()
          if (!changes) return { reset: true, upsert: source.rows().sort(compareRows), remove: [] }
          return {
            reset: false,
            upsert: changes.flatMap(([, pod]) => pod ?? []),
            remove: changes.flatMap(([uid, pod]) => (pod ? [] : uid)),
          }
        },
        status: () => source.status(),
        close: () => source.close(),
      }
    },
  }
}

export function publicPod({
  uid,
  namespace,
  name,
  ready,
  total,
  status,
  restarts,
  health,
  node,
  createdAt,
}: PodRow): object {
  const created = createdAt === undefined ? undefined : new Date(createdAt).toISOString()
  return { uid, namespace, name, ready, total, status, restarts, health, node, createdAt: created }
}

/** `GET /api/v1/pods?watch=true`. */
export function podStream(request: Request, caller: Caller, namespace?: string): Response {
  return eventStream(request, caller, (wake, end) => {
    const subscription = new Subscription((latest) => grantPodDeltas(latest, namespace), wake)
    let [started, wasLive]: [boolean, boolean | undefined] = [false, undefined]
    return {
      check: (latest) => void subscription.check(latest),
      close: () => subscription.close(),
      take(beat) {
        const { value, error } = subscription.read() ?? {}
        if (error?.status === 403) {
          setImmediate(end)
          return formatEvent('error', JSON.stringify({ error: { code: error.code, message: error.message } }))
        }
        let text = value ? formatEvent('pods', JSON.stringify({ ...value, upsert: value.upsert.map(publicPod) })) : ''
        started ||= Boolean(value ?? error)
        const { live, since } = subscription.status()
        if (started && live !== wasLive) {
          wasLive = live
          text += formatEvent('status', JSON.stringify({ live, since: new Date(since).toISOString() }))
        }
        return text || (beat ? ':\n\n' : '')
      },
    }
  })
}
