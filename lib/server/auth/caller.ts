import { Problem } from '@/lib/core/problem'
import { type Clusters, clusters } from '@/lib/server/kube/clusters'
import type { Connection } from '@/lib/server/kube/connection'
import { settings } from '@/lib/server/settings'
import { cookieOf } from './cookies'
import { isLaunchToken, launchCookieName } from './launch-token'
import { checkOrigin } from './origin'

/** Who is asking, and of which cluster. Secrets sit behind functions, so no log or page can carry them off. */
export interface Caller {
  user: string
  cluster: string
  /** The same key means the same cluster and the same permissions. */
  key: string
  defaultNamespace?: string
  /** Known in team mode only. */
  groups?: string[]
  connection(): Connection
  /** Calls carry the connection's credentials, and act as `user` and `groups`. */
  impersonate?: boolean
  /** Calls carry this token, and none of the connection's credentials. */
  token?(): string
  /** Who runs the shared watches, if not the caller. */
  watcher?: Caller
  /** Trimtab writing its own records, which --read-only allows. */
  keepsRecords?: boolean
}

export interface CallerRequest {
  headers: Headers
  method: string
  cluster?: string
}

/** The kubeconfig's own user in one context. */
export function contextCaller(source: Clusters, name?: string): Caller {
  let current = source.connection(name)
  const { key, context } = current
  return {
    user: context.userName,
    cluster: context.name,
    key,
    defaultNamespace: context.namespace,
    // A long watch takes up renewed credentials, but never moves to another server or user.
    connection() {
      try {
        const latest = source.connection(context.name)
        if (latest.key === key) current = latest
      } catch {
        // The context has left the kubeconfig; work under way ends with what it had.
      }
      return current
    },
  }
}

/** The one way in, for every page, action, route and stream. Cheap enough to repeat every few seconds. */
export async function resolveCaller({ headers, method, cluster }: CallerRequest): Promise<Caller> {
  const bearer = /^bearer\s+(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]?.trim()
  const writes = !['GET', 'HEAD'].includes(method)
  checkOrigin(headers, { required: false })
  if (!isLaunchToken(bearer ?? cookieOf(headers, launchCookieName(headers)))) {
    const advice = 'Open the URL that Trimtab printed when it started, or send its token as a bearer token.'
    throw new Problem(401, 'signed-out', `The launch token is missing or wrong. ${advice}`)
  }
  checkOrigin(headers, { required: writes && !bearer })
  return contextCaller(clusters(), cluster)
}

export function watcherOf(caller: Caller): Caller {
  return caller.watcher ?? caller
}

/** The portal's own account, for background work. Only team mode has one. */
export function portalCaller(): Caller | undefined {
  return settings().team ? { ...contextCaller(clusters()), defaultNamespace: undefined } : undefined
}

/** The default comes first. */
export function clusterNames(): string[] {
  return clusters()
    .names()
    .slice(0, settings().team ? 1 : undefined)
}
