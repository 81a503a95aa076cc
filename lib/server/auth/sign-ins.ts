import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { refreshTokenGrant, tokenRevocation } from 'openid-client'
import { z } from 'zod'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { digest } from '@/lib/engine/readers/kube/connection'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'
import { seal, unseal } from '@/lib/engine/store/seal'
import { openStore, type Stored } from '@/lib/engine/store/store'
import { readCookie, setCookie } from './cookies'
import { type Identity, orLastKnown } from './identity'
import { type Grant, grantFrom, oauthErrorCode, provider, PROVIDER_TIMEOUT_MS, providerProblem } from './oidc'
import { ownOrigin } from './origin'

export interface SignIn extends Grant {
  id: string
  endsAt: number
  /** One replica holds the refresh token until then. */
  renewingUntil?: number
}

/** `endsAt` is outside the seal too, so that records sealed with an earlier key still get swept away. */
const recordSchema = z.object({ format: z.number(), endsAt: z.number(), sealed: z.string().optional() })

export function readEnvelope({ text }: Stored): z.infer<typeof recordSchema> | undefined {
  try {
    return recordSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

export async function sealSignIn(signIn: SignIn): Promise<string> {
  return JSON.stringify({ format: 1, endsAt: signIn.endsAt, sealed: await seal(JSON.stringify(signIn), 'sign-in') })
}

/** Undefined if the record is damaged, of a newer format, sealed with another key, or copied from another's. */
export async function openSignIn(stored: Stored): Promise<SignIn | undefined> {
  const outside = readEnvelope(stored)
  const opened = outside?.format === 1 ? await unseal(outside.sealed ?? '', 'sign-in') : undefined
  const signIn = opened ? (JSON.parse(opened) as SignIn) : undefined
  return signIn?.id === stored.id ? signIn : undefined
}

/** Longer than the calls of one renewal can take. */
const LEASE_MS = 4 * PROVIDER_TIMEOUT_MS
const POLL_MS = 200
const REFUSALS = ['invalid_grant', 'access_denied', 'unauthorized_client', 'invalid_request']

export function expired(): Problem {
  return new Problem(401, 'sign-in-expired', 'Your sign-in has expired. Sign in again to go on.')
}

/** Spends the refresh token. Only the holder of the lease at `version` may call this. */
async function renew(signIn: SignIn, version: string): Promise<SignIn> {
  const store = openStore('sign-ins')
  let next: SignIn = { ...signIn, renewingUntil: undefined }
  let failure: Problem | undefined
  try {
    const tokens = await refreshTokenGrant(await provider(), signIn.refreshToken!)
    // The old token is spent, so the new one must be kept whatever fails next.
    const refreshToken = (next.refreshToken = tokens.refresh_token ?? signIn.refreshToken)
    next = { ...next, ...(await grantFrom(tokens, signIn.subject)), refreshToken }
  } catch (error) {
    failure = providerProblem('Cannot renew your sign-in at the identity provider', error)
    log.warn({ err: failure, user: signIn.user }, 'A sign-in was not renewed')
    if (REFUSALS.includes(oauthErrorCode(error) ?? '') || (isProblem(error) && error.status === 401)) {
      await store.remove(signIn.id)
      throw expired()
    }
  }
  const text = await sealSignIn(next)
  const save = (): Promise<unknown> => store.replace(signIn.id, version, text)
  await save().catch(() => sleep(1000).then(save))
  if (failure && Date.now() >= next.expiresAt) throw failure
  return next
}

/**
 * The sign-in as it stands, renewed if that is due. A refresh token may be good for one use only, so tabs and
 * replicas first race for a lease on the record, and the losers use what the winner stores.
 */
export async function currentSignIn(id: string): Promise<SignIn> {
  const store = openStore('sign-ins')
  for (;;) {
    const stored = await store.get(id)
    const signIn = stored && (await openSignIn(stored))
    const now = Date.now()
    if (!stored || !signIn || now >= signIn.endsAt) throw expired()
    if (now < signIn.renewAt) return signIn
    if (signIn.refreshToken && now >= (signIn.renewingUntil ?? 0)) {
      const leased = await store.replace(
        id,
        stored.version,
        await sealSignIn({ ...signIn, renewingUntil: now + LEASE_MS }),
      )
      if (leased) return renew(signIn, leased.version)
    }
    if (now < signIn.expiresAt) return signIn
    if (!signIn.refreshToken) throw expired()
    await sleep(POLL_MS)
  }
}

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
