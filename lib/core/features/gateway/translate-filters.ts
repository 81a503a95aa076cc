import { hostSchema } from '@/lib/core/features/exposure/inputs'
import type { Cors, Filter, Header, PathMatch, RequestRedirect, RouteRule } from './kinds'
import { type Loss, lost } from './loss'
import { rewriteOf, type Source } from './nginx-servers'
import type { Lacks } from './support'
import { isPlainPath, replaceWith, type Way } from './translate-paths'

/** What translating one Ingress needs, and where it notes what it loses. */
export interface Work {
  lacks: Lacks
  losses: Loss[]
  /** From the ConfigMap of `custom-headers`. */
  responseHeaders: Header[]
}

export const TOKEN = /^[\w!#$%&'*+.^`|~-]{1,256}$/
const ORIGIN = /^(\*|https?:\/\/(\*\.)?([a-z\d-]+\.)*[a-z\d-]+(:\d{1,5})?)$/i
const METHOD = /^(GET|HEAD|POST|PUT|DELETE|CONNECT|OPTIONS|TRACE|PATCH|\*)$/
const MAX_CORS_ITEMS = 64

/** Whether the feature can be used. If not, `what` is noted as lost. */
export function uses(work: Work, feature: string, topic: string, what: string, annotation?: string): boolean {
  const why = work.lacks(feature)
  if (why) work.losses.push(lost(topic, `${what}: ${why}.`, annotation))
  return !why
}

function isExactHost(host: string): boolean {
  return !host.startsWith('*') && hostSchema.safeParse(host).data === host
}

/** Undefined if the Gateway cannot make this redirect. `what` reads like "The redirect to HTTPS". */
export function redirectFilter(
  work: Work,
  wanted: RequestRedirect,
  what: string,
  annotation?: string,
): Filter | undefined {
  const needed = [wanted.scheme && 'Scheme', wanted.port && 'Port', wanted.path && 'Path'].filter(Boolean)
  if (!needed.every((part) => uses(work, `HTTPRoute${part}Redirect`, 'redirect', `${what} is lost`, annotation)))
    return undefined
  const { statusCode } = wanted
  const nearest = statusCode === 308 ? 301 : 302
  const why = [303, 307, 308].includes(statusCode)
    ? work.lacks(`HTTPRoute${statusCode}RedirectStatusCode`)
    : ![301, 302].includes(statusCode) && 'Gateway API has no such status'
  if (why)
    work.losses.push(
      lost(
        'redirect-status',
        `${what} answers ${nearest} in place of ${statusCode}, so a client may repeat a POST as a GET: ${why}.`,
        annotation,
      ),
    )
  return { type: 'RequestRedirect', requestRedirect: { ...wanted, statusCode: why ? nearest : statusCode } }
}

/** The filter for `permanent-redirect` or `temporal-redirect`. */
export function urlRedirect(work: Work, { settings }: Source): Filter | undefined {
  const { url, status, annotation } = settings.redirect!
  const [, scheme, hostname = '', port, rest = ''] = /^(https?):\/\/([^/:$]+)(?::(\d{1,5}))?(.*)$/.exec(url) ?? []
  const keepsPath = rest === '$request_uri'
  const path = rest || '/'
  if (!isExactHost(hostname) || Number(port) > 65535 || !(keepsPath || (isPlainPath(path) && !path.includes('$')))) {
    const why = 'a Gateway redirects to a scheme, host, port and path, with no query, fragment or variable'
    work.losses.push(lost('redirect', `The paths that ${annotation} redirects are left out: ${why}.`, annotation))
    return undefined
  }
  const wanted = {
    scheme,
    hostname,
    ...(port && { port: Number(port) }),
    ...(!keepsPath && { path: replaceWith(path) }),
  }
  return redirectFilter(work, { ...wanted, statusCode: status }, `The redirect of ${annotation}`, annotation)
}

function corsFilter(work: Work, cors: Cors): Filter[] {
  if (!uses(work, 'HTTPRouteCORS', 'cors', 'Browsers on other origins are refused without CORS', 'enable-cors'))
    return []
  const fitting = (items: string[], shape: RegExp, annotation: string): string[] => {
    const kept = items.filter((item) => shape.test(item)).slice(0, MAX_CORS_ITEMS)
    const dropped = items.filter((item) => !kept.includes(item))
    if (dropped.length > 0)
      work.losses.push(lost('cors', `The CORS filter cannot take ${dropped.join(', ')} of ${annotation}.`, annotation))
    return kept
  }
  const allowOrigins = fitting(cors.allowOrigins, ORIGIN, 'cors-allow-origin')
  for (const origin of allowOrigins.filter((one) => one.includes('*.')))
    work.losses.push(
      lost('cors', `CORS origin ${origin} will admit names of any depth, not one label.`, 'cors-allow-origin'),
    )
  const fitted = {
    ...cors,
    allowOrigins,
    allowMethods: fitting(cors.allowMethods, METHOD, 'cors-allow-methods'),
    allowHeaders: fitting(cors.allowHeaders, TOKEN, 'cors-allow-headers'),
    ...(cors.exposeHeaders && { exposeHeaders: fitting(cors.exposeHeaders, TOKEN, 'cors-expose-headers') }),
  }
  return allowOrigins.length > 0 ? [{ type: 'CORS', cors: fitted }] : []
}

function upstreamHost(work: Work, host: string | undefined): string | undefined {
  if (!host) return undefined
  const what = 'The backend gets the Host that the client sent, not that of upstream-vhost'
  if (isExactHost(host)) return uses(work, 'HTTPRouteHostRewrite', 'headers', what, 'upstream-vhost') ? host : undefined
  work.losses.push(lost('headers', `${what}: a Gateway can only set a plain host name.`, 'upstream-vhost'))
}

function prefixFilter(work: Work, source: Source): Filter[] {
  const value = rewriteOf(source) && source.settings.forwardedPrefix
  if (!value) return []
  if (!value.includes('$'))
    return [{ type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'X-Forwarded-Prefix', value }] } }]
  work.losses.push(lost('headers', 'X-Forwarded-Prefix is no longer sent: it holds a variable.', 'x-forwarded-prefix'))
  return []
}

function timeoutsOf(work: Work, { settings: { timeout } }: Source): Pick<RouteRule, 'timeouts'> {
  if (!timeout) return {}
  const { seconds, annotation } = timeout
  if (!uses(work, 'HTTPRouteRequestTimeout', 'timeout', `The ${seconds} s of ${annotation} are lost`, annotation))
    return {}
  const message = `${annotation} allows ${seconds} s of silence. The Gateway's timeout is for the whole request, so a download or stream that lasts longer is cut off.`
  work.losses.push(lost('timeout', message, annotation))
  // A duration has at most five digits.
  return {
    timeouts: { request: seconds < 100_000 ? `${seconds}s` : `${Math.min(99_999, Math.ceil(seconds / 3600))}h` },
  }
}

/** What a rule that forwards has besides its match and backends. Undefined if its rewrite cannot be made. */
export function forwarding(
  work: Work,
  source: Source,
  { rewrite }: Way,
): Pick<RouteRule, 'filters' | 'timeouts'> | undefined {
  const what = `${source.path} is left out, since it cannot be rewritten`
  if (rewrite && !uses(work, 'HTTPRoutePathRewrite', 'path', what, 'rewrite-target')) return undefined
  const { cors } = source.settings
  const hostname = upstreamHost(work, source.settings.upstreamHost)
  const urlRewrite = { ...(hostname && { hostname }), ...(rewrite && { path: rewrite }) }
  const set = work.responseHeaders
  const setsHeaders =
    set.length > 0 &&
    uses(work, 'HTTPRouteResponseHeaderModification', 'headers', 'The custom-headers are lost', 'custom-headers')
  const filters: Filter[] = [
    ...(hostname || rewrite ? [{ type: 'URLRewrite', urlRewrite } as const] : []),
    ...prefixFilter(work, source),
    ...(setsHeaders ? [{ type: 'ResponseHeaderModifier', responseHeaderModifier: { set } } as const] : []),
    ...(cors ? corsFilter(work, cors) : []),
  ]
  return { ...(filters.length > 0 && { filters }), ...timeoutsOf(work, source) }
}

export function redirecting(path: PathMatch, filter: Filter | undefined): RouteRule[] {
  return filter ? [{ matches: [{ path }], filters: [filter] }] : []
}
