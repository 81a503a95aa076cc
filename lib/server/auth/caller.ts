import { Problem } from '@/lib/core/problem'
import { clusters } from '@/lib/server/kube/clusters'
import { type Connection, digest } from '@/lib/server/kube/connection'
import { settings } from '@/lib/server/settings'
import { identityOfToken } from './bearer'
import { contextCaller, portalCaller } from './context-caller'
import { cookieOf } from './cookies'
import { isLaunchToken, launchCookieName } from './launch-token'
import { checkOrigin } from './origin'
import { signedIn } from './sign-ins'

export { portalCaller }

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

function localCaller({ headers, cluster }: CallerRequest, bearer?: string): Caller {
  if (!isLaunchToken(bearer ?? cookieOf(headers, launchCookieName(headers)))) {
    const advice = 'Open the URL that Trimtab printed when it started, or send its token as a bearer token.'
    throw new Problem(401, 'signed-out', `The launch token is missing or wrong. ${advice}`)
  }
  return contextCaller(clusters(), cluster)
}

async function teamCaller({ headers, cluster }: CallerRequest, portal: Caller, bearer?: string): Promise<Caller> {
  const common = { cluster: portal.cluster, connection: portal.connection, watcher: portal }
  let caller: Caller
  if (bearer) {
    // Not by user: two tokens of one user may have different scopes.
    const holder = { ...common, user: '', key: digest(portal.key, 'token', bearer), token: () => bearer }
    caller = { ...holder, ...(await identityOfToken(holder, portal)) }
  } else {
    const { user, groups } = await signedIn(headers)
    caller = { ...common, user, groups, key: digest(portal.key, user, groups), impersonate: true }
  }
  if (cluster && cluster !== portal.cluster) {
    throw new Problem(404, 'unknown-cluster', `There is no cluster "${cluster}" here, only "${portal.cluster}".`)
  }
  return caller
}

/** The one way in, for every page, action, route and stream. Cheap enough to repeat every few seconds. */
export async function resolveCaller(request: CallerRequest): Promise<Caller> {
  const { headers, method } = request
  const bearer = /^bearer\s+(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]?.trim()
  const portal = portalCaller()
  // A team's scripts may come by any name, such as the Service's.
  if (!portal || !bearer) checkOrigin(headers, { required: false })
  const caller = portal ? await teamCaller(request, portal, bearer) : localCaller(request, bearer)
  if (!bearer && !['GET', 'HEAD'].includes(method)) checkOrigin(headers, { required: true })
  return caller
}

export function watcherOf(caller: Caller): Caller {
  return caller.watcher ?? caller
}

/** The default comes first. */
export function clusterNames(): string[] {
  return clusters()
    .names()
    .slice(0, settings().team ? 1 : undefined)
}
