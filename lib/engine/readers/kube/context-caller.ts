import type { Caller } from '@/lib/engine/caller'
import { settings } from '@/lib/engine/runtime/settings'
import { type Clusters, clusters } from './clusters'

/** The kubeconfig's own user in one context. */
export function contextCaller(source: Clusters, name?: string): Caller {
  let current = source.connection(name)
  const { key, target, context } = current
  return {
    user: context.userName,
    cluster: context.name,
    key,
    defaultNamespace: context.namespace,
    // A long watch takes up renewed credentials, but never moves to another server or user.
    connection() {
      try {
        const latest = source.connection(context.name)
        if (latest.target === target) current = latest
      } catch {
        // The context has left the kubeconfig; work under way ends with what it had.
      }
      return current
    },
  }
}

/** The portal's own account, by default on the cluster that holds its records. Only team mode has one. */
export function portalCaller(cluster?: string): Caller | undefined {
  return settings().team ? { ...contextCaller(clusters(), cluster), defaultNamespace: undefined } : undefined
}
