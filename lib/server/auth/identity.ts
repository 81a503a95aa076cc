import { LRUCache } from 'lru-cache'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'

/** A person or an account, by the names that RBAC knows. */
export interface Identity {
  user: string
  groups: string[]
}

type Naming = Pick<Settings, 'oidcUsernameClaim' | 'oidcGroupsClaim' | 'oidcPrefix' | 'oidcAllowedGroups'>

/** `realm_access.roles` is looked up as one name first, since some providers name claims by URLs. */
export function claimAt(claims: Record<string, unknown>, name: string): unknown {
  const within = (parent: unknown, key: string): unknown => (parent as Record<string, unknown> | undefined)?.[key]
  return claims[name] ?? name.split('.').reduce(within, claims)
}

/** The name to impersonate, or undefined if it could be taken for another. */
function nameFrom(claim: unknown, prefix: string): string | undefined {
  const text = typeof claim === 'number' ? String(claim) : claim
  // HTTP drops the spaces around a header's value, which would make "admin " the same as "admin".
  if (typeof text !== 'string' || !text || text !== text.trim() || /\p{Cc}/u.test(text)) return undefined
  return (prefix + text).startsWith('system:') ? undefined : prefix + text
}

export function identityFrom(claims: Record<string, unknown>, naming: Naming): Identity {
  const { oidcUsernameClaim: userClaim, oidcGroupsClaim, oidcPrefix, oidcAllowedGroups } = naming
  const refused = (why: string): Problem => new Problem(401, 'sign-in-refused', `The identity provider ${why}`)
  const claimed = claimAt(claims, userClaim)
  if (claimed === undefined) throw refused(`sent no "${userClaim}" claim. Check --oidc-username-claim.`)
  const user = nameFrom(claimed, oidcPrefix)
  if (!user) throw refused(`sent a "${userClaim}" that cannot be a user's name in Kubernetes.`)
  if (userClaim === 'email' && String(claims.email_verified) === 'false') {
    throw refused('has not verified your email address. Verify it there, then sign in again.')
  }
  const named = [claimAt(claims, oidcGroupsClaim)].flat().flatMap((group) => nameFrom(group, oidcPrefix) ?? [])
  return { user, groups: [...new Set(named)].filter((group) => oidcAllowedGroups?.includes(group) ?? true).sort() }
}

const lastKnown = singleton('identities', () => new LRUCache<string, Identity>({ max: 5000, ttl: 3_600_000 }))

/**
 * While the cluster is down, people stay who they last were, so that their pages say "stale" and not "signed out".
 * They gain nothing by it: every access check then fails.
 */
export async function orLastKnown(key: string, finding: Promise<Identity>): Promise<Identity> {
  try {
    const identity = await finding
    lastKnown.set(key, identity)
    return identity
  } catch (error) {
    const clusterIsDown =
      isProblem(error) && [error, error.cause].some((one) => isProblem(one) && one.code === 'unreachable')
    const last = lastKnown.get(key)
    if (clusterIsDown && last) return last
    lastKnown.delete(key)
    throw error
  }
}
