import { z } from 'zod'
import { APP_HEALTHS } from '@/lib/core/features/apps/app-health'
import { HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { TopicValues } from '@/lib/core/live/topics'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import type { Grant } from '@/lib/engine/readers/live/feed'
import { grantPodDeltas } from '@/lib/engine/readers/live/pod-deltas'
import { podScope } from '@/lib/engine/readers/live/pod-feeds'
import { readOnce } from '@/lib/engine/readers/live/subscription'
import { engine } from '@/lib/server/engine'
import { podStream, publicPod } from '@/lib/server/streams/pod-stream'
import { flagSchema, namespaceFilter, operation } from './operation'

const LIST_MS = 5 * 60_000

/** A script cannot see a "stale" badge, so it gets whole and live rows or an error. */
async function readWhole<Value>(
  caller: Caller,
  grant: () => Promise<Grant<Value>>,
  enough?: (value: Value) => boolean,
): Promise<Value> {
  const { result, status } = await readOnce(caller, grant, { waitMs: LIST_MS, enough })
  if (result?.error) throw new Problem(result.error.status, result.error.code, result.error.message)
  if (result && status.live && (enough?.(result.value) ?? true)) return result.value
  throw new Problem(503, 'unreachable', status.reason ?? 'The cluster’s list has not finished in time. Try again.')
}

const identity = { uid: z.string(), namespace: z.string(), name: z.string() }

const podSchema = z.object({
  ...identity,
  ready: z.int(),
  total: z.int(),
  status: z.string(),
  restarts: z.int(),
  health: z.enum(HEALTHS),
  node: z.string().optional(),
  createdAt: z.iso.datetime().optional(),
})

export const getPods = operation({
  method: 'GET',
  path: '/pods',
  summary: 'List or watch pods',
  query: {
    namespace: namespaceFilter,
    watch: flagSchema.describe('Server-sent events: pods {reset, upsert, remove}, status {live, since}, and error.'),
  },
  reply: z.object({ pods: z.array(podSchema) }),
  async handle({ caller, query, request }) {
    const namespace = query.namespace || undefined
    if (query.watch) return podScope(caller, namespace).then(() => podStream(request, caller, namespace))
    const { upsert } = await readWhole(caller, () => grantPodDeltas(caller, namespace))
    return { pods: upsert.map(publicPod) }
  },
})

const appSchema = z.object({
  ...identity,
  apiVersion: z.string(),
  kind: z.string(),
  health: z.enum(APP_HEALTHS),
  images: z.array(z.string()).describe('Of all its containers and init containers, each once.'),
  components: z.array(z.object({ name: z.string(), desired: z.int(), ready: z.int() })),
})

export const getApps = operation({
  method: 'GET',
  path: '/apps',
  summary: 'List apps',
  query: { namespace: namespaceFilter },
  reply: z.object({ apps: z.array(appSchema) }),
  async handle({ caller, query }) {
    const topic = { type: 'apps', namespace: query.namespace || undefined, count: Infinity } as const
    const { rows } = await readWhole(
      caller,
      () => engine().grant(caller, topic) as Promise<Grant<TopicValues['apps']>>,
      ({ loading }) => !loading,
    )
    return { apps: rows.map((row) => appSchema.parse(row)) }
  },
})
