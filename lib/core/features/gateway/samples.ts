import { z } from 'zod'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import type { Draft } from './kinds'
import { type Canary, type Server, type Servers, serversOf, servesHttps, type Source } from './nginx-servers'
import { asPlain, guessPaths } from './patterns'
import { describeOutcome, isAlike, parseRequest, type Request } from './request'
import { throughGateway } from './through-gateway'
import { type PortOf, throughNginx } from './through-nginx'

/** A row of the review's table. */
export interface Sample {
  request: string
  before: string
  after: string
  alike: boolean
  /** A person added it. */
  own?: boolean
}

const MOST_SHOWN = 60

export const sampleSchema = z
  .string()
  .max(2000)
  .refine(parseRequest, 'Write a request like https://shop.example.com/api X-Canary: always.')

function formatRequest({ scheme, host, path, headers }: Request): string {
  return [`${scheme}://${host}${path}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join(
    ' ',
  )
}

/** A path, and what lies just beside and below it. */
function edgesOf({ regexBy }: Server, { path }: Source): string[] {
  const plain = regexBy ? asPlain(path)?.literal : path
  return (plain === undefined ? guessPaths(path) : [plain]).flatMap((one) => {
    const bare = one.replace(/\/$/, '')
    return bare ? [bare, `${bare}/`, `${bare}/x`, `${bare}x`, `${bare.toUpperCase()}/x`] : ['/', '/x']
  })
}

function canaryHeaders({ header, value, cookie }: Canary): Request['headers'][] {
  return [
    ...(header ? [value ?? 'always', 'never'].map((text) => ({ [header.toLowerCase()]: text })) : []),
    ...(cookie ? [{ cookie: `${cookie}=always` }] : []),
  ]
}

function listRequests(server: Server, ingress: Ingress): Request[] {
  const sources = [...server.locations.map(({ source }) => source), ...server.overruled].filter(
    (one) => one.ingress === ingress,
  )
  const concrete = (host: string): string => host.replace('*', 'any') || 'any.example'
  const secure = servesHttps(server)
  const usual = { scheme: secure ? 'https' : 'http', host: concrete(server.host), headers: {} } as const
  const others = [...server.aliases, ...(server.www ? [server.www.host] : [])]
  return [...new Set(sources)].flatMap((source): Request[] => {
    const paths = edgesOf(server, source)
    const first = { ...usual, path: paths[2] ?? paths[0]! }
    if (source.implied) return [first]
    return [
      ...paths.map((path) => ({ ...usual, path })),
      ...(secure ? [{ ...first, scheme: 'http' } as const] : []),
      ...others.map((host) => ({ ...first, host: concrete(host) })),
      ...(source.canary ? canaryHeaders(source.canary).map((headers) => ({ ...first, headers })) : []),
    ]
  })
}

/** Where each request goes before and after: a person's own, then those that differ, then the rest. */
export function compareSamples(
  servers: Servers,
  ingress: Ingress,
  drafts: Draft[],
  portOf: PortOf,
  typed: string[] = [],
): Sample[] {
  const compare = (request: Request): Sample => {
    const [before, after] = [throughNginx(servers, request, portOf), throughGateway(drafts, request)]
    return {
      request: formatRequest(request),
      before: describeOutcome(before),
      after: describeOutcome(after),
      alike: isAlike(before, after),
    }
  }
  const made = serversOf(servers, ingress).flatMap((server) => listRequests(server, ingress))
  const distinct = [...new Map(made.map((request) => [formatRequest(request), request])).values()].map(compare)
  return [
    ...typed.map((text) => ({ ...compare(parseRequest(text)!), own: true })),
    ...distinct.sort((a, b) => Number(a.alike) - Number(b.alike)).slice(0, MOST_SHOWN),
  ]
}
