import { setTimeout as sleep } from 'node:timers/promises'
import { refreshTokenGrant } from 'openid-client'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { log } from '@/lib/engine/runtime/log'
import { openStore } from '@/lib/engine/store/store'
import { grantFrom, oauthErrorCode, provider, PROVIDER_TIMEOUT_MS, providerProblem } from './oidc'
import { openSignIn, sealSignIn, type SignIn } from './sign-in-record'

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
