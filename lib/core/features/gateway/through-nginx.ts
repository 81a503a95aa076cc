import {
  type Canary,
  type Location,
  redirectsToHttps,
  rewriteOf,
  type Server,
  type Servers,
  servesHttps,
  type Source,
  type Upstream,
} from './nginx-servers'
import { compile, finds, locationPattern, rewritten } from './patterns'
import { type Outcome, type Request, type Share, sharesOf } from './request'

/** The number of an upstream's port, where its Service tells. */
export type PortOf = (upstream: Upstream) => number | undefined

export function findServer(servers: Servers, host: string): Server | undefined {
  const all = [...servers.values()]
  return (
    servers.get(host) ??
    all.find(({ aliases, www }) => aliases.includes(host) || www?.host === host) ??
    all.find(({ aliases }) => aliases.some((alias) => alias.startsWith('*.') && host.endsWith(alias.slice(1)))) ??
    servers.get(host.replace(/^[^.]+/, '*')) ??
    servers.get('')
  )
}

/** The block that takes a path. One whose pattern cannot be run here ends the search. */
export function findLocation({ locations, regexBy }: Server, path: string): Location | undefined {
  if (regexBy) return locations.find((one) => !compile(one.path) || finds(locationPattern(one.path), path))
  const prefixes = locations.filter((one) => !one.exact && path.startsWith(one.path))
  return (
    locations.find((one) => one.exact && one.path === path) ?? prefixes.sort((a, b) => b.path.length - a.path.length)[0]
  )
}

/** nginx answers `/a` with a redirect where it has a block for `/a/` and none for `/a`. Patterns are exempt. */
export function lacksSlash({ locations, regexBy }: Server, path: string): boolean {
  return !regexBy && locations.some((one) => one.path === `${path}/`) && !locations.some((one) => one.path === path)
}

function canaryWeight({ header, value, pattern, cookie, weight, total }: Canary, { headers }: Request): number {
  const sent = header === undefined ? undefined : headers[header.toLowerCase()]
  if (sent !== undefined) {
    if (value ? sent === value : pattern ? finds(pattern, sent) : sent === 'always') return total
    if (!value && !pattern && sent === 'never') return 0
  }
  const cookies = headers.cookie?.split(/;\s*/) ?? []
  if (cookie && cookies.includes(`${cookie}=always`)) return total
  return cookie && cookies.includes(`${cookie}=never`) ? 0 : weight
}

function backendsOf({ upstream, canary }: Source, request: Request, portOf: PortOf): Share[] {
  const name = (one: Upstream): string => `${one.namespace}/${one.service}:${portOf(one) ?? one.port}`
  if (!canary) return [{ to: name(upstream!), share: 1 }]
  const weight = canaryWeight(canary, request)
  return sharesOf([
    [name(upstream!), canary.total - weight],
    [name(canary.upstream), weight],
  ])
}

/** Where ingress-nginx sends a request, in the order of nginx's phases. Guards are taken to let it pass. */
export function throughNginx(servers: Servers, request: Request, portOf: PortOf): Outcome {
  const { scheme, host, path } = request
  const server = findServer(servers, host)
  const redirect = (status: number, location: string): Outcome => ({ type: 'redirect', status, location })
  const moved = (origin: string): Outcome => ({
    type: 'redirect',
    status: 308,
    location: origin + path.replace(/\/$/, ''),
    trims: true,
  })
  if (server?.www?.host === host)
    return scheme === 'http' || server.www.tls ? moved(`${scheme}://${server.host}`) : { type: 'none' }
  if (!server || (scheme === 'https' && !servesHttps(server))) return { type: 'none' }
  const root = server.locations.find((one) => one.path === '/' && one.source.upstream)?.source
  if (scheme === 'https' && server.passthrough && root)
    return { type: 'passthrough', backends: backendsOf({ ...root, canary: undefined }, request, portOf) }
  if (server.appRoot && path === '/') return redirect(302, `${scheme}://${host}${server.appRoot.settings.appRoot}`)
  if (lacksSlash(server, path)) return redirect(301, `${scheme}://${host}${path}/`)

  const { source } = findLocation(server, path)!
  if (server.regexBy && !compile(source.path)) return { type: 'unknown' }
  const { settings } = source
  if (settings.redirect) {
    const url = settings.redirect.url.replace(/\$request_uri$/, () => path)
    return redirect(settings.redirect.status, /^\w+:\/\/[^/]+$/.test(url) ? `${url}/` : url)
  }
  if (scheme === 'http' && redirectsToHttps(server, source)) return moved(`https://${host}`)
  if (!source.upstream) return { type: 'none' }
  const target = rewriteOf(source)
  return {
    type: 'forward',
    backends: backendsOf(source, request, portOf),
    path: target ? rewritten(source.path, target, path) : path,
    host: settings.upstreamHost,
    prefix: target && settings.forwardedPrefix,
    cors: settings.cors,
  }
}
