import { z } from 'zod'
import { APP_HEALTHS } from '@/lib/core/features/apps/app-health'
import { HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { TopicValues } from '@/lib/core/live/topics'
import { attempt, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import type { Grant } from '@/lib/engine/readers/live/feed'
import { grantPodDeltas } from '@/lib/engine/readers/live/pod-deltas'
import { podScope } from '@/lib/engine/readers/live/pod-feeds'
import { readOnce } from '@/lib/engine/readers/live/subscription'
import { engine } from '@/lib/server/engine'
import { podStream, publicPod } from '@/lib/server/streams/pod-stream'
import { flagSchema, namespaceFilter, operation } from './operation'
import {
  callerOn,
  clusterNames,
  fleetOf,
  listProduction,
  needsApproval,
  probe,
  servedPortal,
} from '@/lib/server/clusters'

const LIST_MS = 5 * 60_000
const FLEET_MS = 20_000

/** A script cannot see a "stale" badge, so it gets whole and live rows or an error. */
async function readWhole<Value>(
  caller: Caller,
  grant: () => Promise<Grant<Value>>,
  enough?: (value: Value) => boolean,
  waitMs = LIST_MS,
): Promise<Value> {
  const { result, status } = await readOnce(caller, grant, { waitMs, enough })
  if (result?.error) throw new Problem(result.error.status, result.error.code, result.error.message)
  if (result && status.live && (enough?.(result.value) ?? true)) return result.value
  throw new Problem(503, 'unreachable', status.reason ?? 'The cluster’s list has not finished in time. Try again.')
}

/** The rows of one cluster, or of all that answer, with the others named. */
async function listRows<Key extends string>(
  { caller, all }: { caller: Caller; all: boolean },
  key: Key,
  list: (caller: Caller, waitMs?: number) => Promise<object[]>,
): Promise<object> {
  if (!all) return { [key]: await list(caller) }
  const { names, skipped, callerOn } = fleetOf(caller)
  const answers = await Promise.all(
    names.map(async (cluster) => ({
      cluster,
      ...(await attempt(async () => {
        const one = callerOn(cluster)
        await probe(one)
        return list(one, FLEET_MS)
      })),
    })),
  )
  const failed = answers.flatMap(({ cluster, error }) => (error ? [[cluster, error.message]] : []))
  return {
    [key]: answers.flatMap(({ cluster, value = [] }) => value.map((row) => ({ ...row, cluster }))),
    unreachable: failed.map(([cluster]) => cluster),
    reasons: Object.fromEntries(failed),
    skipped,
  }
}

const ofAll = {
  unreachable: z.array(z.string()).optional().describe('With cluster=*: those that are slow, dead or forbidden.'),
  reasons: z.record(z.string(), z.string()).optional(),
  skipped: z.array(z.string()).optional().describe('Contexts that nobody has picked yet, and that were not contacted.'),
}

const identity = {
  cluster: z.string().optional().describe('With cluster=*.'),
  uid: z.string(),
  namespace: z.string(),
  name: z.string(),
}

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
  takesAll: true,
  reply: z.object({ pods: z.array(podSchema), ...ofAll }),
  async handle({ caller, all, query, request }) {
    const namespace = query.namespace || undefined
    if (query.watch && all)
      throw new Problem(400, 'bad-input', 'watch: Watch one cluster at a time.', { field: 'watch' })
    if (query.watch) return podScope(caller, namespace).then(() => podStream(request, caller, namespace))
    return listRows({ caller, all }, 'pods', async (one, waitMs) => {
      const { upsert } = await readWhole(one, () => grantPodDeltas(one, namespace), undefined, waitMs)
      return upsert.map(publicPod)
    })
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
  takesAll: true,
  reply: z.object({ apps: z.array(appSchema), ...ofAll }),
  async handle({ caller, all, query }) {
    const topic = { type: 'apps', namespace: query.namespace || undefined, count: Infinity } as const
    return listRows({ caller, all }, 'apps', async (one, waitMs) => {
      const grant = (): Promise<Grant<TopicValues['apps']>> => engine().grant(one, topic) as ReturnType<typeof grant>
      const { rows } = await readWhole(one, grant, ({ loading }) => !loading, waitMs)
      return rows.map((row) => appSchema.parse(row))
    })
  },
})

export const getClusters = operation({
  method: 'GET',
  path: '/clusters',
  summary: 'List the clusters, the default first',
  reply: z.object({
    clusters: z.array(
      z.object({
        name: z.string(),
        live: z.boolean().describe('It has just answered Trimtab.'),
        skipped: z.boolean().describe('Nobody has picked it yet, so it was not asked.'),
        production: z.boolean(),
        approval: z.boolean(),
      }),
    ),
  }),
  async handle({ caller }) {
    const { skipped } = fleetOf(caller)
    const describe = async (name: string): Promise<object> => ({
      name,
      live:
        !skipped.includes(name) &&
        !(await attempt(async () => probe(caller.watcher ? servedPortal(name) : callerOn(caller, name)))).error,
      skipped: skipped.includes(name),
      production: listProduction().includes(name),
      approval: needsApproval(name),
    })
    return { clusters: await Promise.all(clusterNames().map(describe)) }
  },
})
