import { hostSchema } from '@/lib/core/features/exposure/inputs'
import { ANY_HOST } from '@/lib/core/features/exposure/ingress'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import type { Draft, Filter, Match, PathMatch, RouteRule, Scheme } from './kinds'
import { lost } from './loss'
import { redirectsToHttps, type Server, servesHttps, type Source } from './nginx-servers'
import { readSettings } from './nginx-settings'
import { lacksSlash, type PortOf } from './through-nginx'
import { backendRef, splitsOf } from './translate-backends'
import { forwarding, redirectFilter, redirecting, urlRedirect, uses, type Work } from './translate-filters'
import { isPlainPath, replaceWith, type Way, waysOf } from './translate-paths'

const EVERY_PATH: PathMatch = { type: 'PathPrefix', value: '/' }

function toHttps(work: Work): Filter | undefined {
  return redirectFilter(work, { scheme: 'https', statusCode: 308 }, 'The redirect to HTTPS', 'ssl-redirect')
}

function rulesFor(work: Work, server: Server, source: Source, way: Way, scheme: Scheme, portOf: PortOf): RouteRule[] {
  if (source.settings.redirect) return redirecting(way.path, urlRedirect(work, source))
  if (scheme === 'http' && redirectsToHttps(server, source)) return redirecting(way.path, toHttps(work))
  const rest = source.upstream && forwarding(work, source, way)
  if (!rest) return []
  return splitsOf(work, source, portOf).map(({ headers, backendRefs }) => ({
    matches: [{ path: way.path, ...(headers && { headers }) }],
    ...rest,
    backendRefs,
  }))
}

/** The redirects that nginx makes before it chooses a block: `app-root`, and a missing trailing slash. */
function earlyRules(work: Work, server: Server, ingress: Ingress): RouteRule[] {
  const moving = (from: string, to: string, statusCode: number, what: string, annotation?: string): RouteRule[] =>
    redirecting(
      { type: 'Exact', value: from },
      redirectFilter(work, { path: replaceWith(to), statusCode }, what, annotation),
    )
  const bare = server.locations
    .filter(({ source }) => source.ingress === ingress)
    .map(({ path }) => path.slice(0, -1))
    .filter((path) => isPlainPath(path) && lacksSlash(server, path))
  const root = server.appRoot?.ingress === ingress ? server.appRoot.settings.appRoot! : undefined
  if (root && !isPlainPath(root))
    work.losses.push(
      lost('redirect', 'The redirect of app-root is lost: a Gateway can only name a plain path.', 'app-root'),
    )
  return [
    ...(root && isPlainPath(root) ? moving('/', root, 302, 'The redirect of app-root', 'app-root') : []),
    ...[...new Set(bare)].flatMap((path) => moving(path, `${path}/`, 301, `The redirect from ${path} to ${path}/`)),
  ]
}

function httpRules(work: Work, server: Server, ingress: Ingress, scheme: Scheme, portOf: PortOf): RouteRule[] {
  const own = server.locations.filter(({ source }) => source.ingress === ingress)
  const early = earlyRules(work, server, ingress)
  const allMove = server.locations.every(({ source }) => !source.settings.redirect && redirectsToHttps(server, source))
  if (scheme === 'http' && allMove && own.some(({ path, exact }) => path === '/' && !exact))
    return [...early, ...redirecting(EVERY_PATH, toHttps(work))]
  const rules = own.flatMap((location) => {
    const { ways, losses } = waysOf(server, location)
    if (location.source.upstream || location.source.settings.redirect) work.losses.push(...losses)
    return ways
      .filter(({ path }) => !(server.appRoot && path.type === 'Exact' && path.value === '/'))
      .flatMap((way) => rulesFor(work, server, location.source, way, scheme, portOf))
  })
  return [...early, ...rules]
}

/** gRPC's paths are `/SERVICE/METHOD`. Undefined if a rule says more than a GRPCRoute can. */
function asGrpc({ matches, filters = [], timeouts, backendRefs }: RouteRule): RouteRule | undefined {
  const { path, headers } = matches![0]!
  const [whole, service, method] = /^\/(?:([a-z_][\w.]*)(?:\/([a-z_]\w*))?)?$/i.exec(path!.value) ?? []
  const fits =
    whole && (path!.type === 'PathPrefix' || method) && filters.every(({ type }) => type.endsWith('Modifier'))
  if (!fits || timeouts) return undefined
  const match: Match = {
    ...(service && { method: { service, ...(method && { method }) } }),
    ...(headers && { headers }),
  }
  return { ...((service || headers) && { matches: [match] }), ...(filters.length > 0 && { filters }), backendRefs }
}

function routeFor(
  work: Work,
  server: Server,
  ingress: Ingress,
  scheme: Scheme,
  portOf: PortOf,
): Pick<Draft, 'kind' | 'rules'> {
  const root = server.locations.find(({ path, source }) => path === '/' && source.upstream)?.source
  const unpassed = 'The Gateway ends TLS itself, and sends plain HTTP to a port that expects TLS'
  const passes = server.passthrough && root && uses(work, 'TLSRoute', 'passthrough', unpassed, 'ssl-passthrough')
  if (passes && scheme === 'https')
    return {
      kind: 'TLSRoute',
      rules: root.ingress === ingress ? [{ backendRefs: [backendRef(root.upstream!, portOf)] }] : [],
    }
  const all = httpRules(work, server, ingress, scheme, portOf)
  // nginx speaks TLS to the backend of `/` alone. The host's other backends get plain HTTP as ever.
  const encrypted = passes && root.upstream!.namespace === ingress.metadata.namespace ? root.upstream : undefined
  const rules = all.filter(
    ({ backendRefs }) =>
      !encrypted || !backendRefs?.some(({ name, port }) => name === encrypted.service && port === portOf(encrypted)),
  )
  if (rules.length < all.length) {
    const message = `Plain HTTP to ${server.host} no longer reaches Service ${encrypted!.service}, for which nginx encrypts it.`
    work.losses.push(lost('plain-http', message, 'ssl-passthrough'))
  }
  if (!rules.some(({ backendRefs }) => backendRefs)) return { kind: 'HTTPRoute', rules }
  if (!readSettings(ingress).protocol.startsWith('GRPC')) return { kind: 'HTTPRoute', rules }
  const grpc = rules.flatMap((rule) => asGrpc(rule) ?? [])
  const why =
    work.lacks('GRPCRoute') ?? (grpc.length < rules.length && 'a GRPCRoute cannot say all that these rules do')
  if (!why) return { kind: 'GRPCRoute', rules: grpc }
  const message = `gRPC goes through an HTTPRoute, which works only if the Service's port has appProtocol kubernetes.io/h2c: ${why}.`
  work.losses.push(lost('grpc', message, 'backend-protocol'))
  return { kind: 'HTTPRoute', rules }
}

function namesOf(work: Work, { host, aliases }: Server): string[] {
  if (!host) work.losses.push({ code: ANY_HOST.code, message: ANY_HOST.message })
  if (host.startsWith('*.'))
    work.losses.push(lost('wildcard', `In a route, ${host} matches names of any depth, not just one label.`))
  const valid = aliases.filter((alias) => hostSchema.safeParse(alias).data === alias)
  for (const alias of aliases.filter((one) => !valid.includes(one)))
    work.losses.push(lost('host', `The alias ${alias} is lost: it is not a host name.`, 'server-alias'))
  return [host, ...valid]
}

/** The rules that do, for one host and its other names, what nginx does for this Ingress. */
export function draftsFor(work: Work, server: Server, ingress: Ingress, portOf: PortOf): Draft[] {
  const common = { namespace: ingress.metadata.namespace!, certificate: server.certificate }
  const schemes = (secure: boolean): Scheme[] => (secure ? ['https', 'http'] : ['http'])
  const names = namesOf(work, server)
  const drafts = schemes(servesHttps(server)).flatMap((scheme) => {
    const route = routeFor(work, server, ingress, scheme, portOf)
    return names.map((host): Draft => ({ ...common, ...route, host, scheme }))
  })
  if (server.www?.ingress === ingress) {
    const { host, tls } = server.www
    const wanted = { hostname: server.host, statusCode: 308 }
    const rules = redirecting(
      EVERY_PATH,
      redirectFilter(work, wanted, `The redirect from ${host}`, 'from-to-www-redirect'),
    )
    drafts.push(...schemes(tls).map((scheme): Draft => ({ ...common, kind: 'HTTPRoute', host, scheme, rules })))
  }
  return drafts.filter(({ rules }) => rules.length > 0)
}
