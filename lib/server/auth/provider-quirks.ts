import type { ServerMetadata } from 'openid-client'

const USUAL_SCOPES = ['profile', 'email', 'groups', 'offline_access']
const ENTRA_HOSTS =
  /^(login\.microsoftonline\.(com|us)|login\.partner\.microsoftonline\.cn|sts\.windows\.net|.+\.ciamlogin\.com)$/

/** The providers that depart from the standard in ways that their metadata does not tell. */
function recognise({ issuer }: ServerMetadata): 'google' | 'entra' | undefined {
  const { hostname } = new URL(issuer)
  return hostname === 'accounts.google.com' ? 'google' : ENTRA_HOSTS.test(hostname) ? 'entra' : undefined
}

/** Google and Entra ID offer Basic, but do not undo the encoding that the standard puts on its name and secret. */
export function takesBasicSecret(server: ServerMetadata): boolean {
  return !recognise(server) && (server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true)
}

/** `named` is --oidc-scopes. `afresh` makes the provider ask who it is, even if it remembers. */
export function authorizationParameters(
  server: ServerMetadata,
  named: string | undefined,
  afresh: boolean,
): Record<string, string> {
  const offered = server.scopes_supported ?? ['profile', 'email']
  const scopes = new Set([
    'openid',
    ...(named?.split(/[\s,]+/).filter(Boolean) ?? USUAL_SCOPES.filter((scope) => offered.includes(scope))),
  ])
  const provider = recognise(server)
  if (provider === 'google') {
    // It refuses that scope and `prompt=login`, and gives a refresh token only with a consent.
    const offline = scopes.delete('offline_access') || !named
    const prompt = [afresh && 'select_account', offline && 'consent'].filter(Boolean).join(' ')
    return { scope: [...scopes].join(' '), ...(offline && { access_type: 'offline' }), ...(prompt && { prompt }) }
  }
  // The standard grants offline_access only with a consent prompt. Naming the scopes is the way to do without it.
  // Entra ID needs none, takes only one prompt, and answers this one by asking for an administrator's approval.
  const consent = !named && scopes.has('offline_access') && provider !== 'entra'
  const prompt = [afresh && 'login', consent && 'consent'].filter(Boolean).join(' ')
  return { scope: [...scopes].join(' '), ...(prompt && { prompt }) }
}
