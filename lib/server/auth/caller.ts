import { TAB_USER_HEADER } from '@/lib/core/live/wire'
import { Problem } from '@/lib/core/model/problem'
import { actAs, type Caller } from '@/lib/engine/caller'
import { settings } from '@/lib/engine/runtime/settings'
import { identityOfToken } from './bearer'
import { readCookie } from './cookies'
import { isLaunchToken, launchCookieName } from './launch-token'
import { checkOrigin } from './origin'
import { signedIn } from './sign-ins'
import { clusterNames, localCaller, servedPortal } from '@/lib/server/clusters'

export interface CallerRequest {
  headers: Headers
  method: string
  cluster?: string
  /** Whom the tab that sent this shows as signed in. */
  tabUser?: string
}

function launchCaller({ headers, cluster }: CallerRequest, bearer?: string): Caller {
  if (!isLaunchToken(bearer ?? readCookie(headers, launchCookieName(headers)))) {
    const advice = 'Open the URL that Trimtab printed when it started, or send its token as a bearer token.'
    throw new Problem(401, 'signed-out', `The launch token is missing or wrong. ${advice}`)
  }
  return localCaller(cluster)
}

/** The engine is loaded late, since Next bundles its proxy apart and the first page would wait for that copy. */
async function notePerson(caller: Caller): Promise<void> {
  const { engine } = await import('@/lib/server/engine')
  await engine().notePerson(caller)
}

async function teamCaller({ headers, cluster, tabUser }: CallerRequest, bearer?: string): Promise<Caller> {
  let caller: Caller
  if (bearer) {
    const portal = servedPortal(cluster)
    const holder = actAs({ user: '', token: () => bearer }, portal)
    caller = { ...holder, ...(await identityOfToken(holder, portal)) }
  } else {
    const { user, groups } = await signedIn(headers)
    // Tabs share one cookie, so a tab that was opened by one person may now carry another's.
    const named = tabUser === undefined ? headers.get(TAB_USER_HEADER) : encodeURIComponent(tabUser)
    if (named && named !== encodeURIComponent(user))
      throw new Problem(
        409,
        'other-user',
        `This browser is now signed in as ${user}, so nothing was done. Reload the page.`,
      )
    caller = actAs({ user, groups }, servedPortal(cluster))
  }
  // Another cluster's word on a name and its groups must not count for the rest.
  if (!bearer || caller.cluster === clusterNames()[0]) void notePerson(caller)
  return caller
}

/** The one way in, for every page, action, route and stream. Cheap enough to repeat every few seconds. */
export async function resolveCaller(request: CallerRequest): Promise<Caller> {
  const { headers, method } = request
  const bearer = /^bearer\s+(.+)$/i.exec(headers.get('authorization') ?? '')?.[1]?.trim()
  const { team } = settings()
  // A team's scripts may come by any name, such as the Service's.
  if (!team || !bearer) checkOrigin(headers, { required: false })
  const caller = team ? await teamCaller(request, bearer) : launchCaller(request, bearer)
  if (!bearer && !['GET', 'HEAD'].includes(method)) checkOrigin(headers, { required: true })
  return caller
}
