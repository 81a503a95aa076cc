import { findTlsEntry } from '@/lib/core/features/exposure/ingress'
import type { Ingress, IngressBackend } from '@/lib/core/model/entry-kinds'
import { compareText } from '@/lib/core/model/words'
import type { SecretRef } from './kinds'
import { type CanaryRule, readSettings, type Settings } from './nginx-settings'

export interface Upstream {
  namespace: string
  service: string
  port: string | number
}

export interface Canary extends CanaryRule {
  ingress: Ingress
  upstream: Upstream
}

/** A path of an Ingress, or the root that nginx gives to a host which has none. */
export interface Source {
  ingress: Ingress
  settings: Settings
  path: string
  exact: boolean
  /** Without one, nginx answers 404. */
  upstream?: Upstream
  implied?: boolean
  canary?: Canary
}

/** A `location` block. */
export interface Location {
  path: string
  exact: boolean
  source: Source
}

/** A `server` block: all that the Ingresses of one class say of a host. */
export interface Server {
  /** Empty for the server that takes every other host. */
  host: string
  aliases: string[]
  /** Oldest first, without canaries. */
  ingresses: Ingress[]
  /** In the order in which patterns are tried. */
  locations: Location[]
  /** Paths that an older Ingress has claimed. */
  overruled: Source[]
  /** The path that makes nginx read all of this host's as patterns. */
  regexBy?: Source
  appRoot?: Source
  passthrough: boolean
  tls: boolean
  certificate?: SecretRef
  /** The host with or without `www.` that is redirected to this one. */
  www?: { host: string; ingress: Ingress; tls: boolean }
}

export type Servers = Map<string, Server>

function upstreamOf({ metadata }: Ingress, backend: IngressBackend | undefined): Upstream | undefined {
  const service = backend?.service?.name ?? backend?.serviceName
  const port = backend?.service?.port?.name ?? backend?.service?.port?.number ?? backend?.servicePort
  return service && port ? { namespace: metadata.namespace!, service, port } : undefined
}

function upstreamKey(upstream: Upstream | undefined): string {
  return upstream ? `${upstream.namespace}/${upstream.service}:${upstream.port}` : ''
}

function fallbackOf(ingress: Ingress): Upstream | undefined {
  return upstreamOf(ingress, ingress.spec?.defaultBackend ?? ingress.spec?.backend)
}

export function hostsOf({ spec }: Ingress): string[] {
  return spec?.rules?.length ? [...new Set(spec.rules.map(({ host }) => host ?? ''))] : ['']
}

/** nginx takes ImplementationSpecific for Prefix. */
function sourcesOf(ingress: Ingress, host: string): Source[] {
  const settings = readSettings(ingress)
  if (!ingress.spec?.rules?.length) {
    const plain = { ...settings, rewrite: undefined, useRegex: false, redirect: undefined, appRoot: undefined }
    const upstream = fallbackOf(ingress)
    return upstream ? [{ ingress, settings: plain, path: '/', exact: false, upstream }] : []
  }
  return ingress.spec.rules
    .filter((rule) => (rule.host ?? '') === host)
    .flatMap(({ http }) => http?.paths ?? [])
    .map(({ path, pathType, backend }) => ({
      ingress,
      settings,
      path: path || '/',
      exact: pathType === 'Exact',
      upstream: upstreamOf(ingress, backend),
    }))
    .filter(({ upstream }) => upstream)
}

export function rewriteOf({ settings, path }: Source): string | undefined {
  return settings.rewrite === path ? undefined : settings.rewrite
}

function asksForRegex(source: Source): boolean {
  return source.settings.useRegex || rewriteOf(source) !== undefined
}

function firstOfEach<T extends { path: string; exact: boolean }>(all: T[]): T[] {
  const seen = new Set<string>()
  return all.filter(({ path, exact }) => !seen.has(`${exact}${path}`) && seen.add(`${exact}${path}`))
}

/** A Prefix path becomes two blocks, `/a/` and `= /a`. They keep the place that the path has among the longest first. */
function locationsOf(sources: Source[]): Location[] {
  const sorted = sources.toSorted((a, b) => b.path.length - a.path.length || compareText(b.path, a.path))
  const exacts = new Set(sources.filter(({ exact }) => exact).map(({ path }) => path))
  return firstOfEach(
    sorted.flatMap((source): Location[] => {
      const { path, exact } = source
      if (exact || path === '/' || asksForRegex(source)) return [{ path, exact, source }]
      const below = { path: path.replace(/\/?$/, '/'), exact: false, source }
      return exacts.has(path) ? [below] : [below, { path, exact: true, source }]
    }),
  )
}

function buildServer(host: string, ingresses: Ingress[]): Server {
  const first = ingresses[0]!
  const claimed = ingresses.flatMap((ingress) => sourcesOf(ingress, host))
  // The root that nobody claims bears the annotations of the host's oldest Ingress, and leads to its default backend.
  const root: Source = { ingress: first, settings: readSettings(first), path: '/', exact: false, implied: true }
  const unclaimed = host
    ? { ...root, upstream: fallbackOf(first) }
    : { ...root, settings: readSettings({ ...first, metadata: { name: '' } }) }
  const rootAt = claimed.findIndex(({ path, exact }) => path === '/' && !exact)
  const sources = firstOfEach([claimed[rootAt] ?? unclaimed, ...claimed])
  const locations = locationsOf(sources)
  const secured = ingresses.find(({ spec }) => spec?.tls?.length)
  const secret = secured && findTlsEntry(secured.spec!.tls!, host || undefined)?.secretName
  const settings = ingresses.map(readSettings)
  return {
    host,
    aliases: settings.find(({ aliases }) => aliases.length > 0)?.aliases ?? [],
    ingresses,
    locations,
    overruled: claimed.filter((source) => !sources.includes(source)),
    regexBy: locations.map(({ source }) => source).find(asksForRegex),
    appRoot: locations.find(({ source }) => source.settings.appRoot)?.source,
    passthrough: Boolean(host) && settings.some(({ passthrough }) => passthrough),
    tls: Boolean(secured),
    certificate: secret ? { namespace: secured.metadata.namespace!, name: secret } : undefined,
  }
}

/** A canary joins an upstream, not a path: it takes its share wherever that Service and port are used. */
function joinCanaries(servers: Servers, canaries: Ingress[]): void {
  const joined = new Map<string, Canary>()
  for (const ingress of canaries)
    for (const host of hostsOf(ingress))
      for (const { path, exact, upstream, settings } of sourcesOf(ingress, host)) {
        const primary = servers
          .get(host)
          ?.locations.find(({ source }) => source.path === path && source.exact === exact)
        const key = upstreamKey(primary?.source.upstream)
        if (key && key !== upstreamKey(upstream) && !joined.has(key))
          joined.set(key, { ...settings.canary!, ingress, upstream: upstream! })
      }
  for (const { locations } of servers.values())
    for (const { source } of locations) source.canary = joined.get(upstreamKey(source.upstream))
}

function oldestFirst({ metadata: a }: Ingress, { metadata: b }: Ingress): number {
  const age = compareText(a.creationTimestamp ?? '', b.creationTimestamp ?? '')
  return age || compareText(`${b.namespace}/${b.name}`, `${a.namespace}/${a.name}`)
}

/** The configuration that ingress-nginx makes of the Ingresses of one class. */
export function buildServers(ingresses: Ingress[]): Servers {
  const sorted = ingresses.toSorted(oldestFirst)
  const canaries = new Set(sorted.filter((ingress) => readSettings(ingress).canary))
  const byHost = new Map<string, Ingress[]>()
  for (const ingress of sorted.filter((one) => !canaries.has(one)))
    for (const host of hostsOf(ingress)) byHost.set(host, [...(byHost.get(host) ?? []), ingress])
  const servers: Servers = new Map([...byHost].map(([host, own]) => [host, buildServer(host, own)]))
  const taken = new Set(servers.keys())
  for (const server of servers.values())
    server.aliases = server.aliases.filter((alias) => !taken.has(alias) && taken.add(alias))
  for (const server of servers.values()) {
    const { ingress } =
      server.locations.find(({ source }) => source.settings.fromToWww && !source.implied)?.source ?? {}
    const host = server.host.startsWith('www.') ? server.host.slice(4) : `www.${server.host}`
    if (ingress && /^[a-z0-9]/.test(server.host) && !taken.has(host))
      server.www = { host, ingress, tls: Boolean(findTlsEntry(ingress.spec?.tls ?? [], host)) }
  }
  joinCanaries(servers, [...canaries])
  return servers
}

export function serversOf(servers: Servers, ingress: Ingress): Server[] {
  return hostsOf(ingress).flatMap((host) => servers.get(host) ?? [])
}

export function redirectsToHttps({ tls }: Server, { settings, path }: Source): boolean {
  return !path.startsWith('/.well-known/acme-challenge') && (settings.forceSslRedirect || (settings.sslRedirect && tls))
}

/** A host with no TLS section is taken to have no HTTPS clients, unless it sends them there. */
export function servesHttps({ tls, passthrough, locations }: Server): boolean {
  return tls || passthrough || locations.some(({ source }) => source.settings.forceSslRedirect)
}
