import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { httpStatusOf, request } from '@/lib/engine/readers/kube/request'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { type Identity, orLastKnown } from './identity'

interface UserInfo {
  username?: string
  groups?: string[]
}

const API = 'authentication.k8s.io/v1'
const TIMEOUT_MS = 4000

const holders = expiringCache<Identity>('token-holders', 10_000, 5000)

async function review(asker: Caller, kind: string, spec?: object): Promise<UserInfo | undefined> {
  const { body } = await request<{ status?: { userInfo?: UserInfo; user?: UserInfo } }>(asker, {
    method: 'POST',
    path: `/apis/${API}/${kind.toLowerCase()}s`,
    body: { apiVersion: API, kind, spec },
    timeoutMs: TIMEOUT_MS,
  })
  return body.status?.userInfo ?? body.status?.user
}

async function ask(holder: Caller, portal: Caller): Promise<Identity> {
  const found = await review(holder, 'SelfSubjectReview').catch((error: unknown) => {
    // Before 1.28 only the portal can ask whose token it is.
    if (![403, 404].includes(httpStatusOf(error) ?? 0)) throw error
    return review(portal, 'TokenReview', { token: holder.token?.() })
  })
  if (!found?.username || found.username === 'system:anonymous') {
    throw new Problem(401, 'bad-token', `Cluster "${holder.cluster}" does not know whose token this is.`)
  }
  return { user: found.username, groups: found.groups ?? [] }
}

/** Whose Kubernetes token a script has sent, as the API server sees it. */
export function identityOfToken(holder: Caller, portal: Caller): Promise<Identity> {
  return holders(holder.key, () => orLastKnown(holder.key, ask(holder, portal)))
}
