import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Caller } from '@/lib/engine/caller'
import { grantPodDeltas } from '@/lib/engine/readers/live/pod-deltas'
import { Subscription } from '@/lib/engine/readers/live/subscription'
import { eventStream, formatEvent } from './event-stream'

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
