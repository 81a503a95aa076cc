import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http'
import https from 'node:https'
import { isIP } from 'node:net'
import { checkServerIdentity } from 'node:tls'
import type { Caller } from '@/lib/engine/caller'
import type { Credentials } from './credentials'
import { type Decoder, PROTOBUF } from './protobuf'

export interface KubeCall {
  method?: string
  path: string
  query?: Record<string, string | number | boolean | undefined>
  /** Sent as JSON, unless it is text already. */
  body?: unknown
  /** The default is JSON, or for PATCH a merge patch. */
  contentType?: string
  accept?: string
  /** Asks for protobuf where the server has it, and reads it with this. */
  protobuf?: Decoder
  signal?: AbortSignal
  /** For `request`, until the reply has ended; for `stream`, until it has begun. */
  timeoutMs?: number
}

/** Node writes header text as Latin-1, and the API server reads it as UTF-8. */
function asHeader(text: string): string {
  return Buffer.from(text).toString('latin1')
}

function identityHeaders(caller: Caller, credentials: Credentials): OutgoingHttpHeaders {
  if (caller.token) return { authorization: `Bearer ${caller.token()}` }
  const headers: OutgoingHttpHeaders = credentials.authorization ? { authorization: credentials.authorization } : {}
  const { user } = caller.connection().context
  const as = caller.impersonate ? { as: caller.user, 'as-groups': caller.groups } : user
  // The server takes an empty name as no impersonation at all.
  if (caller.impersonate && !caller.user.trim()) throw new Error('there is no user to act as')
  if (!as.as) return headers
  headers['impersonate-user'] = asHeader(as.as)
  // A list gives a header line for each group; joined by commas they would be one group.
  if (as['as-groups']?.length) headers['impersonate-group'] = as['as-groups'].map(asHeader)
  if (caller.impersonate) return headers
  if (user['as-uid']) headers['impersonate-uid'] = user['as-uid']
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values.map(asHeader)
  }
  return headers
}

function targetOf(server: URL, { path, query = {} }: KubeCall): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString()
  return server.pathname.replace(/\/+$/, '') + path + (search && (path.includes('?') ? '&' : '?') + search)
}

/** How to reach the API server as the caller, with the headers that say who that is. */
export function requestOptions(caller: Caller, call: KubeCall, credentials: Credentials): https.RequestOptions {
  const { agent, context } = caller.connection()
  const { cluster } = context
  const server = new URL(cluster.server)
  const certifiedName = cluster['tls-server-name'] || server.hostname.replace(/^\[|\]$/g, '')
  return {
    agent,
    path: targetOf(server, call),
    ca: credentials.ca,
    // A client certificate would outrank the caller's own token.
    ...(!caller.token && { cert: credentials.cert, key: credentials.key }),
    rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    servername: isIP(certifiedName) ? '' : certifiedName,
    checkServerIdentity: (_, certificate) => checkServerIdentity(certifiedName, certificate),
    headers: { 'user-agent': 'trimtab', ...identityHeaders(caller, credentials) },
  }
}

/** One attempt, up to the reply's headers. A failure on a pooled socket carries `reusedSocket`. */
export function send(
  caller: Caller,
  call: KubeCall,
  credentials: Credentials,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const { cluster } = caller.connection().context
  const server = new URL(cluster.server)
  const { method = 'GET', body } = call
  const payload = body === undefined || typeof body === 'string' ? body : JSON.stringify(body)
  const common = requestOptions(caller, call, credentials)
  const options: https.RequestOptions = {
    ...common,
    signal,
    method,
    headers: {
      ...common.headers,
      accept: call.accept ?? (call.protobuf ? `${PROTOBUF}, application/json` : 'application/json, */*'),
      ...(!cluster['disable-compression'] && { 'accept-encoding': 'gzip' }),
      ...(payload !== undefined && {
        'content-type': call.contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
        // Without a length Node sends a DELETE's body unframed, and its preconditions are lost.
        'content-length': Buffer.byteLength(payload),
      }),
    },
  }
  return new Promise((resolve, reject) => {
    const outgoing = (server.protocol === 'https:' ? https : http).request(server, options, resolve)
    outgoing.on('error', (error) => reject(Object.assign(error, { reusedSocket: outgoing.reusedSocket })))
    // With text for a body, Node would encode the headers a second time.
    outgoing.end(payload && Buffer.from(payload))
  })
}
