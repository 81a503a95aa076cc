import { generateKeyPairSync, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import Provider, { type Adapter, type AdapterPayload, type Configuration } from 'oidc-provider'
import { errorMessage } from '@/lib/core/model/problem'
import { type Account, choicePage, failurePage } from './team-pages'

export interface ProviderOptions {
  publicUrl: string
  /** By user name. It is read on every sign-in and renewal, so removing an account ends its sign-ins. */
  accounts: Map<string, Account>
  /** How long an ID token lasts, unless its account says. */
  tokenSeconds?: number
}

export interface IdentityProvider {
  provider: Provider
  /** The variables that point Trimtab at it. */
  variables: Record<string, string>
  stop(): void
}

const DAY = 24 * 3600
const CHOICE_PATH = '/choose/'

function inMemory(): Adapter {
  const items = new Map<string, AdapterPayload>()
  return {
    upsert: async (id, payload) => void items.set(id, payload),
    find: async (id) => items.get(id),
    findByUid: async (uid) => [...items.values()].find((item) => item.uid === uid),
    findByUserCode: async () => undefined,
    consume: async (id) => void Object.assign(items.get(id) ?? {}, { consumed: Math.floor(Date.now() / 1000) }),
    destroy: async (id) => void items.delete(id),
    revokeByGrantId: async (grantId) => items.forEach((item, id) => item.grantId === grantId && items.delete(id)),
  }
}

function configurationOf({ publicUrl, accounts, tokenSeconds = 600 }: ProviderOptions, secret: string): Configuration {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const client = { client_id: 'trimtab', client_secret: secret, redirect_uris: [`${publicUrl}/auth/callback`] }
  return {
    adapter: inMemory,
    clients: [{ ...client, grant_types: ['authorization_code', 'refresh_token'] }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [secret] },
    claims: { openid: ['sub'], groups: ['groups'] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      revocation: { enabled: true },
    },
    interactions: { url: (_, { uid }) => CHOICE_PATH + uid },
    ttl: {
      IdToken: ({ oidc }) => accounts.get(oidc.account?.accountId ?? '')?.tokenSeconds ?? tokenSeconds,
      AccessToken: tokenSeconds,
      RefreshToken: DAY,
      Grant: DAY,
      Session: DAY,
      Interaction: 900,
    },
    findAccount(_, sub) {
      const account = accounts.get(sub)
      return account && { accountId: sub, claims: () => ({ sub, groups: account.groups }) }
    },
    renderError(context, { error, error_description: description }) {
      context.type = 'html'
      context.body = failurePage(description ?? error, publicUrl)
    },
  }
}

/** A real OIDC provider on loopback, where anyone may sign in as any account. Its refresh tokens are single-use. */
export async function startProvider(options: ProviderOptions): Promise<IdentityProvider> {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const secret = randomBytes(24).toString('hex')
  const provider = new Provider(issuer, configurationOf(options, secret))
  const handle = provider.callback()

  async function choose(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { params } = await provider.interactionDetails(request, response)
    const accountId = new URLSearchParams(await text(request)).get('account') ?? ''
    if (!options.accounts.has(accountId)) return void response.end(choicePage(options.accounts))
    const grant = new provider.Grant({ accountId, clientId: 'trimtab' })
    grant.addOIDCScope(String(params.scope))
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    })
  }

  server.on('request', (request, response) => {
    // A page elsewhere can point a name of its own at this machine.
    if (`http://${request.headers.host}` !== issuer) return void response.writeHead(403).end()
    // It remembers nobody, so that each sign-in can be as another role.
    request.headers.cookie = request.headers.cookie?.replace(/\b_session[^;]*;?/g, '')
    if (!request.url?.startsWith(CHOICE_PATH)) return void handle(request, response)
    response.setHeader('content-type', 'text/html; charset=utf-8')
    choose(request, response).catch((error) =>
      response.writeHead(400).end(failurePage(errorMessage(error), options.publicUrl)),
    )
  })

  return {
    provider,
    variables: { TRIMTAB_OIDC_ISSUER: issuer, TRIMTAB_OIDC_CLIENT_ID: 'trimtab', TRIMTAB_OIDC_CLIENT_SECRET: secret },
    stop: () => server.close().closeAllConnections(),
  }
}
