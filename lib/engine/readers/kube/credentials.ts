import { readFile } from 'node:fs/promises'
import { errorMessage } from '@/lib/core/model/problem'
import { runExecPlugin } from './exec-plugin'
import { brokenKubeconfig, type Context } from './kubeconfig'

export interface Credentials {
  authorization?: string
  ca?: Buffer
  cert?: Buffer
  key?: Buffer
  /** When to load them again. */
  expires: number
}

/** Token and certificate files are rotated in place. */
const REREAD_MS = 60_000
const EXPIRY_MARGIN_MS = 10_000

async function readDataOrFile(context: Context, data?: string, file?: string): Promise<Buffer | undefined> {
  if (data) return Buffer.from(data, 'base64')
  if (!file) return undefined
  return readFile(file).catch((error: unknown) => {
    throw brokenKubeconfig(`Context "${context.name}" names a file that cannot be read: ${errorMessage(error)}.`, error)
  })
}

/** The `auth-provider` entries that came before exec plugins. */
async function providerAuthorization({ name, user }: Context): Promise<string | undefined> {
  const authProvider = user['auth-provider']
  if (!authProvider) return undefined
  if (authProvider.name !== 'oidc') {
    const why = `uses the auth-provider ${authProvider.name}, which kubectl has dropped too`
    throw brokenKubeconfig(`Context "${name}" ${why}. Switch it to your cloud's exec plugin.`)
  }
  // From its own file, since the whole package takes a second to load and far longer to bundle.
  const { OpenIDConnectAuth } = await import('@kubernetes/client-node/dist/oidc_auth.js')
  // It renews the tokens in this object, and its OIDC library wants the issuer as a URL.
  const issuer = URL.parse(authProvider.config?.['idp-issuer-url'] ?? '')
  Object.assign(authProvider.config ?? {}, { 'idp-issuer-url': issuer })
  const options = { headers: {} as Record<string, string> }
  await new OpenIDConnectAuth().applyAuthentication({ name, authProvider }, options).catch((error: unknown) => {
    const advice = 'Run any kubectl command to renew it, or log in again.'
    throw brokenKubeconfig(`Cannot renew the OIDC token of "${name}": ${errorMessage(error)}. ${advice}`, error)
  })
  return options.headers.Authorization
}

export async function loadCredentials(context: Context): Promise<Credentials> {
  const { cluster, user } = context
  const [ca, cert, key, tokenFile] = await Promise.all([
    readDataOrFile(context, cluster['certificate-authority-data'], cluster['certificate-authority']),
    readDataOrFile(context, user['client-certificate-data'], user['client-certificate']),
    readDataOrFile(context, user['client-key-data'], user['client-key']),
    readDataOrFile(context, undefined, user.tokenFile),
  ])
  const token = tokenFile?.toString().trim() || user.token
  const found = { ca, cert, key, expires: Date.now() + REREAD_MS }
  if (token) return { ...found, authorization: `Bearer ${token}` }
  if (user.username) {
    const pair = Buffer.from(`${user.username}:${user.password ?? ''}`)
    return { ...found, authorization: `Basic ${pair.toString('base64')}` }
  }
  if (!user.exec) return { ...found, authorization: await providerAuthorization(context) }
  const status = await runExecPlugin(context, user.exec, ca)
  return {
    ca,
    cert: status.clientCertificateData ? Buffer.from(status.clientCertificateData) : cert,
    key: status.clientKeyData ? Buffer.from(status.clientKeyData) : key,
    authorization: status.token ? `Bearer ${status.token}` : undefined,
    // Without an expiry they last until the server refuses them.
    expires: status.expirationTimestamp ? Date.parse(status.expirationTimestamp) - EXPIRY_MARGIN_MS : Infinity,
  }
}
