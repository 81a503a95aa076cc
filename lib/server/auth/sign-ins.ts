import { randomBytes } from 'node:crypto'
import { tokenRevocation } from 'openid-client'
import { Problem } from '@/lib/core/model/problem'
import { digest } from '@/lib/engine/readers/kube/connection'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'
import { seal, unseal } from '@/lib/engine/store/seal'
import { openStore } from '@/lib/engine/store/store'
import { readCookie, setCookie } from './cookies'
import { type Identity, orLastKnown } from './identity'
import { type Grant, provider } from './oidc'
import { ownOrigin } from './origin'
import { currentSignIn, expired } from './renewal'
import { openSignIn, readEnvelope, sealSignIn } from './sign-in-record'

const LONGEST_MS = 12 * 3_600_000
/** The cookie outlives the sign-in, so that the page can say that it expired. */
const COOKIE_SECONDS = 7 * 24 * 3600

/** How soon a sign-out on one replica holds on the others. */
const recent = expiringCache<Identity>('sign-ins', 2000, 5000)

/** Browsers let no other host of the domain set a cookie whose name starts with __Host-. */
function cookieName(origin: string): string {
  return `${origin.startsWith('https:') ? '__Host-' : ''}trimtab-sign-in`
}

/** The cookie holds only the record's id, so it stays small however many groups a person has. */
async function identityBehind(cookie: string): Promise<Identity> {
  const id = await unseal(cookie, 'cookie')
  if (!id) throw expired()
  const { user, groups } = await currentSignIn(id)
  return { user, groups }
}

export async function signedIn(headers: Headers): Promise<Identity> {
  const cookie = readCookie(headers, cookieName(ownOrigin(headers)))
  if (!cookie) throw new Problem(401, 'signed-out', 'Sign in, or send a Kubernetes token as a bearer token.')
  const key = digest(cookie)
  return recent(key, () => orLastKnown(key, identityBehind(cookie)))
}

async function sweep(): Promise<void> {
  const store = openStore('sign-ins')
  for (const stored of await store.list()) {
    if ((readEnvelope(stored)?.endsAt ?? Infinity) < Date.now()) await store.remove(stored.id)
  }
}

/** Returns the Set-Cookie line. */
export async function beginSignIn(grant: Grant, origin: string): Promise<string> {
  const id = randomBytes(16).toString('hex')
  await openStore('sign-ins').create(id, await sealSignIn({ ...grant, id, endsAt: Date.now() + LONGEST_MS }))
  log.info({ user: grant.user, groups: grant.groups.length }, 'Signed in')
  sweep().catch((error: unknown) => log.warn({ err: error }, 'Old sign-ins were not removed'))
  return setCookie(cookieName(origin), await seal(id, 'cookie'), COOKIE_SECONDS, origin)
}

async function removeSignIn(id: string): Promise<void> {
  const store = openStore('sign-ins')
  const stored = await store.get(id)
  await store.remove(id)
  const { user, refreshToken } = (stored && (await openSignIn(stored))) ?? {}
  if (user) log.info({ user }, 'Signed out')
  if (!refreshToken) return
  // Not every provider offers this, and Trimtab has already forgotten the token.
  provider()
    .then((config) => tokenRevocation(config, refreshToken))
    .catch((error: unknown) => log.debug({ err: error }, 'A refresh token was not revoked'))
}

/** Ends the sign-in on every replica, and returns the Set-Cookie line. */
export async function endSignIn(headers: Headers): Promise<string> {
  const origin = ownOrigin(headers)
  const cookie = readCookie(headers, cookieName(origin)) ?? ''
  const id = await unseal(cookie, 'cookie')
  // Even while the cluster is down, this browser must be able to leave.
  if (id) await removeSignIn(id).catch((error: unknown) => log.error({ err: error }, 'A sign-in was not removed'))
  recent.forget(digest(cookie))
  return setCookie(cookieName(origin), '', 0, origin)
}
