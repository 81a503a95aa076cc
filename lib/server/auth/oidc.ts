import * as client from 'openid-client'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'
import { settings } from '@/lib/engine/runtime/settings'
import { claimAt, type Identity, identityFrom } from './identity'
import { takesBasicSecret } from './provider-quirks'

/** What the identity provider has vouched for, and until when. */
export interface Grant extends Identity {
  subject: string
  refreshToken?: string
  renewAt: number
  expiresAt: number
}

export type Tokens = client.TokenEndpointResponse & client.TokenEndpointResponseHelpers

export const PROVIDER_TIMEOUT_MS = 5000
const RENEW_EARLY_MS = 60_000

// Plain data, because each copy of this module accepts only its own library's Configuration.
const discovered = expiringCache<client.ServerMetadata>('oidc', 600_000, 2)

/** The provider's own error code, such as invalid_grant. */
export function oauthErrorCode(error: unknown): string | undefined {
  return (error as { error?: string } | undefined)?.error
}

export function providerProblem(doing: string, error: unknown): Problem {
  if (isProblem(error)) return error
  const { error_description: description, cause, status } = error as Record<string, unknown>
  const said = [oauthErrorCode(error), description].filter(Boolean).join(': ')
  const isWrapped = cause instanceof Error && !(error instanceof TypeError)
  const detail = isWrapped ? `: ${cause.message}` : cause instanceof Response ? ` (${cause.status})` : ''
  const advice = status === 401 ? ' Check --oidc-client-id and TRIMTAB_OIDC_CLIENT_SECRET.' : ''
  return new Problem(503, 'identity-provider', `${doing}: ${said || errorMessage(error) + detail}.${advice}`, {
    cause: error,
  })
}

/** The command allows plain HTTP on loopback only. */
function allowancesFor(issuer: string): ((config: client.Configuration) => void)[] {
  return issuer.startsWith('http:') ? [client.allowInsecureRequests] : []
}

async function discover(issuer: string, clientId: string): Promise<client.ServerMetadata> {
  const options = { execute: allowancesFor(issuer), timeout: PROVIDER_TIMEOUT_MS / 1000 }
  try {
    const found = await client.discovery(new URL(issuer), clientId, undefined, undefined, options)
    const { supportsPKCE, ...metadata } = found.serverMetadata()
    return metadata
  } catch (error) {
    const named = (error as { cause?: { body?: { issuer?: string } } }).cause?.body?.issuer
    const doing = `Cannot use the identity provider at ${issuer} (--oidc-issuer)`
    throw providerProblem(doing, named ? new Error(`it calls itself ${named}`) : error)
  }
}

export async function provider(): Promise<client.Configuration> {
  const { oidcIssuer: issuer, oidcClientId: clientId = '', oidcClientSecret: secret } = settings()
  if (!issuer) throw new Problem(404, 'no-provider', 'Nobody can sign in until Trimtab is given --oidc-issuer.')
  const server = await discovered(issuer, () => discover(issuer, clientId))
  const withSecret = takesBasicSecret(server) ? client.ClientSecretBasic : client.ClientSecretPost
  const config = new client.Configuration(server, clientId, undefined, secret ? withSecret(secret) : client.None())
  config.timeout = PROVIDER_TIMEOUT_MS / 1000
  for (const allow of allowancesFor(issuer)) allow(config)
  return config
}

/** `subject` is whom the tokens must be for, when they renew a sign-in. */
export async function grantFrom(tokens: Tokens, subject = tokens.claims()?.sub ?? ''): Promise<Grant> {
  const config = await provider()
  const { oidcUsernameClaim, oidcGroupsClaim } = settings()
  const inToken = tokens.claims()
  if (inToken && inToken.sub !== subject) throw new Problem(401, 'sign-in-refused', 'The sign-in changed hands.')
  // Some providers keep all but the subject out of the ID token, and some send none when they renew.
  const complete = inToken && [oidcUsernameClaim, oidcGroupsClaim].every((name) => claimAt(inToken, name) !== undefined)
  const asksMore = !complete && config.serverMetadata().userinfo_endpoint
  const more = asksMore ? await client.fetchUserInfo(config, tokens.access_token, subject) : {}
  if (inToken && claimAt(inToken, `_claim_names.${oidcGroupsClaim}`))
    log.warn({ subject }, 'The identity provider left out this person’s groups, as Entra ID does past 200')
  // Counted from now, so that the two clocks need not agree.
  const lifetime = (inToken ? inToken.exp - inToken.iat : (tokens.expires_in ?? 300)) * 1000
  const expiresAt = Date.now() + lifetime
  return {
    ...identityFrom({ ...more, ...inToken }, settings()),
    subject,
    refreshToken: tokens.refresh_token,
    renewAt: expiresAt - Math.min(RENEW_EARLY_MS, lifetime / 4),
    expiresAt,
  }
}
