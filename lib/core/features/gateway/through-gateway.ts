import type { Draft, Match, PathChange, PathMatch, RouteRule } from './kinds'
import { compile } from './patterns'
import { type Outcome, type Request, sharesOf } from './request'

/** Where a regular expression ranks is up to the implementation. This is Envoy Gateway's order. */
const RANKS = { Exact: 2, RegularExpression: 1, PathPrefix: 0 }

function pathOf({ path, method }: Match): PathMatch {
  if (method?.method) return { type: 'Exact', value: `/${method.service}/${method.method}` }
  return path ?? { type: 'PathPrefix', value: `/${method?.service ?? ''}` }
}

function isWhole(pattern: string, text: string | undefined): boolean {
  return text !== undefined && (compile(pattern)?.matcher(text).matches() ?? false)
}

export function takesPath({ type, value }: PathMatch, path: string): boolean {
  if (type === 'PathPrefix') return `${path}/`.startsWith(value.replace(/\/?$/, '/'))
  return type === 'Exact' ? path === value : isWhole(value, path)
}

function takes(match: Match, { path, headers }: Request): boolean {
  return (
    takesPath(pathOf(match), path) &&
    (match.headers ?? []).every(({ type, name, value }) => {
      const sent = headers[name.toLowerCase()]
      return type === 'Exact' ? sent === value : isWhole(value, sent)
    })
  )
}

export function changedPath(change: PathChange | undefined, match: PathMatch, path: string): string {
  if (!change) return path
  if (change.type === 'ReplaceFullPath') return change.replaceFullPath
  const rest = path.slice(match.value.replace(/\/$/, '').length)
  return change.replacePrefixMatch.replace(/\/$/, '') + rest || '/'
}

/** How closely a route's host names the request's; negative if it does not. */
function closeness(named: string, host: string): number {
  if (named === host) return Number.MAX_SAFE_INTEGER
  return !named || (named.startsWith('*.') && host.endsWith(named.slice(1))) ? named.length : -1
}

function follow({ kind, namespace }: Draft, rule: RouteRule, match: PathMatch, request: Request): Outcome {
  const { requestRedirect, urlRewrite, requestHeaderModifier, cors }: NonNullable<RouteRule['filters']>[number] =
    Object.assign({}, ...(rule.filters ?? []))
  if (requestRedirect) {
    const { scheme = request.scheme, hostname = request.host, port, path, statusCode } = requestRedirect
    const location = `${scheme}://${hostname}${port ? `:${port}` : ''}${changedPath(path, match, request.path)}`
    return { type: 'redirect', status: statusCode, location }
  }
  const backends = sharesOf(
    (rule.backendRefs ?? []).map(({ name, port, weight = 1 }) => [`${namespace}/${name}:${port}`, weight]),
  )
  if (kind === 'TLSRoute') return { type: 'passthrough', backends }
  return {
    type: 'forward',
    backends,
    path: changedPath(urlRewrite?.path, match, request.path),
    host: urlRewrite?.hostname,
    prefix: requestHeaderModifier?.set.find(({ name }) => name === 'X-Forwarded-Prefix')?.value,
    cors,
  }
}

/** Where a Gateway sends a request, by the API's rules of precedence. */
export function throughGateway(drafts: Draft[], request: Request): Outcome {
  const [best] = drafts
    .filter(({ scheme, host }) => scheme === request.scheme && closeness(host, request.host) >= 0)
    .flatMap((draft) => draft.rules.flatMap((rule) => (rule.matches ?? [{}]).map((match) => ({ draft, rule, match }))))
    .filter(({ match }) => takes(match, request))
    .map((one) => ({ ...one, path: pathOf(one.match) }))
    .sort(
      (a, b) =>
        closeness(b.draft.host, request.host) - closeness(a.draft.host, request.host) ||
        RANKS[b.path.type] - RANKS[a.path.type] ||
        b.path.value.length - a.path.value.length ||
        (b.match.headers?.length ?? 0) - (a.match.headers?.length ?? 0),
    )
  return best ? follow(best.draft, best.rule, best.path, request) : { type: 'none' }
}
