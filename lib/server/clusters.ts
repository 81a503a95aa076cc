import { Problem } from '@/lib/core/model/problem'
import { actAs, type Caller, watcherFor } from '@/lib/engine/caller'
import { clusters } from '@/lib/engine/readers/kube/clusters'
import { contextCaller, portalCaller } from '@/lib/engine/readers/kube/context-caller'
import { request } from '@/lib/engine/readers/kube/request'
import type { Fleet } from '@/lib/engine/readers/live/fleet'
import { config } from '@/lib/engine/runtime/config'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'

const PROBE_MS = 3000

/** Locally, the contexts that someone has opened since the start. No other is contacted. */
const picked = singleton('picked-contexts', () => new Set<string>())
const probes = expiringCache<unknown>('cluster-probes', 1000, 200)

function configuredNames(): string[] {
  return config().clusters.map(({ context }) => context)
}

/** The default comes first. */
export function clusterNames(): string[] {
  const [all, configured] = [clusters().names(), configuredNames()]
  if (!settings().team) return all
  const [home] = all as [string]
  return configured.length === 0 ? [home] : [...new Set([...configured.filter((name) => name === home), ...configured])]
}

export function listProduction(): string[] {
  return config().clusters.flatMap(({ context, production }) => (production ? context : []))
}

export function needsApproval(cluster: string): boolean {
  return settings().team && config().clusters.some(({ context, approval }) => approval && context === cluster)
}

export function localCaller(cluster?: string): Caller {
  const caller = contextCaller(clusters(), cluster)
  picked.add(caller.cluster)
  return caller
}

export function servedPortal(cluster = clusterNames()[0]!): Caller {
  if (clusterNames().includes(cluster)) return portalCaller(cluster)!
  throw new Problem(404, 'unknown-cluster', `There is no cluster "${cluster}" here.`)
}

/** The same person on another cluster. A token stays with the cluster that it was sent for. */
export function callerOn(caller: Caller, cluster: string): Caller {
  if (cluster === caller.cluster) return caller
  if (!caller.watcher) return localCaller(cluster)
  if (!caller.token) return actAs(caller, servedPortal(cluster))
  throw new Problem(403, 'other-cluster', `This token was sent for "${caller.cluster}", and goes to no other cluster.`)
}

export function fleetOf(caller: Caller): Fleet {
  const isOpen = (name: string): boolean => settings().team || picked.has(name) || configuredNames().includes(name)
  const names = clusterNames()
  return {
    names: names.filter(isOpen),
    skipped: names.filter((name) => !isOpen(name)),
    callerOn: (name) => callerOn(caller, name),
  }
}

/** Throws unless the cluster answers soon. */
export async function probe(caller: Caller): Promise<void> {
  const watcher = watcherFor(caller)
  await probes(watcher.key, () => request(watcher, { path: '/api', timeoutMs: PROBE_MS }))
}
