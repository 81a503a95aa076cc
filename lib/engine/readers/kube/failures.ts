import type { IncomingMessage } from 'node:http'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'

interface Refusal {
  httpStatus?: number
  retryAfter?: number
}

/** The API server's own status, or undefined when no reply came. */
export function httpStatusOf(error: unknown): number | undefined {
  return isProblem(error) ? (error as Refusal).httpStatus : undefined
}

/** The seconds that the API server asked to wait. */
export function retryAfterOf(error: unknown): number | undefined {
  return isProblem(error) ? (error as Refusal).retryAfter : undefined
}

const CAUSES: [RegExp, string][] = [
  [/^ECONNREFUSED$/, 'the connection was refused'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'its name does not resolve'],
  [/^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/, 'the connection was dropped'],
  [/^(EHOSTUNREACH|ENETUNREACH|ETIMEDOUT)$/, 'the network has no way to it'],
  [/ALTNAME/, 'its certificate is for another name; check server and tls-server-name in the kubeconfig'],
  [/^CERT_HAS_EXPIRED$/, 'its certificate has expired'],
  [/SELF_SIGNED|UNABLE_TO_|CERT_SIGNATURE/, "its certificate is not signed by the kubeconfig's certificate-authority"],
  [/^ERR_OSSL/, "the kubeconfig's client certificate or key is damaged"],
  [/^ERR_INVALID_CHAR$/, 'the token holds a line break or another character that no token has'],
]

export function unreachable(caller: Caller, cause: unknown): Problem {
  const code = String((cause as NodeJS.ErrnoException | undefined)?.code)
  const why = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? errorMessage(cause)
  const { context, proxyHost } = caller.connection()
  const where = new URL(context.cluster.server).origin + (proxyHost ? ` through ${proxyHost}` : '')
  return new Problem(503, 'unreachable', `Cannot reach cluster "${caller.cluster}" at ${where}: ${why}.`, { cause })
}

function problemFor(caller: Caller, status: number, said: string): Problem {
  const cluster = `Cluster "${caller.cluster}"`
  if (status === 401) {
    if (caller.token)
      return new Problem(401, 'bad-token', `${cluster} does not accept this token. It may have expired.`)
    const advice = caller.impersonate ? "Tell Trimtab's administrator." : 'Log in to it again, as you do for kubectl.'
    const whose = caller.impersonate ? "Trimtab's own" : "the kubeconfig's"
    return new Problem(401, 'credentials-refused', `${cluster} refused ${whose} credentials. ${advice}`)
  }
  if (status === 403) return new Problem(403, 'forbidden', said)
  if (status === 404) return new Problem(404, 'not-found', said)
  if (status === 409) return new Problem(409, 'conflict', said)
  if (status === 429)
    return new Problem(503, 'unreachable', `${cluster} is too busy to answer (429). Try again shortly.`)
  if (status >= 502) return new Problem(503, 'unreachable', `${cluster} is not answering (${status}): ${said}`)
  return new Problem(422, 'refused', said)
}

/** `body` is a Status, or text from a proxy or the server's rate limiter. */
export function refusal(caller: Caller, reply: IncomingMessage, body: unknown): Problem {
  const httpStatus = reply.statusCode ?? 500
  const said = typeof body === 'string' ? body.trim().slice(0, 300) : (body as { message?: string } | null)?.message
  const seconds = Number(reply.headers['retry-after'])
  const details: Refusal = { httpStatus, retryAfter: seconds >= 0 ? seconds : undefined }
  return Object.assign(problemFor(caller, httpStatus, said || `${httpStatus} ${reply.statusMessage}`), details)
}
