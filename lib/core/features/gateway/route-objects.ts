import { dequal } from 'dequal'
import { ANNOTATIONS, kindAndName } from '@/lib/core/features/exposure/annotations'
import { carriedLabels } from '@/lib/core/features/exposure/carried-metadata'
import { type Gateway, HTTP_ROUTE, type Ingress, type ParentRef } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { HoldsCheck } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import type { PolicySpec } from './backend-tls'
import { BACKEND_TLS_POLICY, type Draft, GRPC_ROUTE, type RouteRule, TLS_ROUTE } from './kinds'
import type { Attachment } from './listeners'
import { namedClass } from './nginx-class'
import { carriedToRoute } from './other-annotations'

export type RouteObject = KubeObject<{ parentRefs: ParentRef[]; hostnames?: string[]; rules: RouteRule[] }>

interface Group extends Pick<Draft, 'kind' | 'rules'> {
  hosts: string[]
  schemes: string[]
  sections: (string | undefined)[]
  secret?: string
}

const MOST = 16
const SUFFIXES = ['', '-httproute', '-httproute2', '-httproute3']

/** A host's two schemes share a route if their rules are the same, and so do hosts that are alike in both. */
function groupDrafts(attachments: Attachment[]): Group[] {
  const join = (groups: Group[], fits: (a: Group, b: Group) => boolean): Group[] =>
    groups.reduce<Group[]>((joined, next) => {
      const like = joined.find(
        (one) =>
          one.kind === next.kind && one.secret === next.secret && dequal(one.rules, next.rules) && fits(one, next),
      )
      if (!like) return [...joined, next]
      like.hosts = [...new Set([...like.hosts, ...next.hosts])]
      like.schemes = [...new Set([...like.schemes, ...next.schemes])]
      like.sections = [...new Set([...like.sections, ...next.sections])]
      return joined
    }, [])
  const single = attachments.map(({ draft: { kind, rules, host, scheme, certificate }, listener }) => ({
    kind,
    rules,
    hosts: [host],
    schemes: [scheme],
    sections: [listener?.name],
    secret: certificate?.name,
  }))
  return join(
    join(single, (a, b) => a.hosts[0] === b.hosts[0]),
    (a, b) => dequal(a.schemes, b.schemes) && a.hosts.length < MOST && Boolean(a.hosts[0] && b.hosts[0]),
  )
}

/** The rules of one path stay together, since their order decides between a canary's headers. */
function splitRules(rules: RouteRule[]): RouteRule[][] {
  const parts: RouteRule[][] = [[]]
  for (let rest = rules; rest.length > 0;) {
    const same = rest.filter(({ matches }) => dequal(matches?.[0]?.path, rest[0]!.matches?.[0]?.path)).slice(0, MOST)
    if (parts.at(-1)!.length + same.length > MOST) parts.push([])
    parts.at(-1)!.push(...same)
    rest = rest.filter((rule) => !same.includes(rule))
  }
  return parts
}

function forwards(rules: RouteRule[]): boolean {
  return rules.some(({ backendRefs }) => backendRefs)
}

/** The routes of an Ingress and its BackendTLSPolicy, under the first names that are free or already theirs. */
export function makeObjects(
  facts: Facts,
  ingress: Ingress,
  gateway: Gateway,
  attachments: Attachment[],
  policy?: PolicySpec,
): { routes: RouteObject[]; policies: KubeObject[] } {
  const { namespace, name } = refOf(ingress)
  const madeFrom = kindAndName(ingress)
  const labels = carriedLabels(ingress)
  const parent = {
    name: gateway.metadata.name,
    ...(gateway.metadata.namespace !== namespace && { namespace: gateway.metadata.namespace }),
  }
  const groups = groupDrafts(attachments)
    // Without listeners to tell them apart, a redirect to HTTPS would catch HTTPS too.
    .filter(
      ({ rules, schemes, hosts }, _, all) =>
        gateway.spec ||
        schemes.includes('https') ||
        !all.some((one) => one.rules !== rules && one.hosts[0] === hosts[0]),
    )
    .flatMap((group) => splitRules(group.rules).map((rules) => ({ ...group, rules })))
  const blank = (
    kind: typeof GRPC_ROUTE,
    name: string,
    more: Record<string, string | undefined> = {},
  ): KubeObject<never> => ({
    apiVersion: facts.resource(kind)!.apiVersion,
    kind: kind.kind,
    metadata: {
      namespace,
      name,
      annotations: {
        [ANNOTATIONS.madeFrom]: madeFrom,
        ...Object.fromEntries(Object.entries(more).filter(([, value]) => value)),
      } as Record<string, string>,
      ...(Object.keys(labels).length > 0 && { labels }),
    },
  })
  for (const suffix of SUFFIXES) {
    const routes = groups.map(({ kind, rules, hosts, sections, secret }, index): RouteObject => {
      const place = groups.slice(0, index).filter((one) => forwards(one.rules) === forwards(rules)).length
      const isSecond = !forwards(rules) && groups.some((one) => forwards(one.rules))
      const own = `${name}${suffix}${isSecond ? '-redirect' : ''}${place > 0 ? `-${place + 1}` : ''}`
      const notes = {
        ...carriedToRoute(ingress),
        [ANNOTATIONS.tlsSecret]: secret,
        [ANNOTATIONS.ingressClass]: namedClass(ingress),
      }
      return {
        ...blank({ HTTPRoute: HTTP_ROUTE, GRPCRoute: GRPC_ROUTE, TLSRoute: TLS_ROUTE }[kind], own, notes),
        spec: {
          parentRefs: sections.map((sectionName) => ({ ...parent, ...(sectionName && { sectionName }) })),
          ...(hosts[0] && { hostnames: hosts }),
          rules,
        },
      }
    })
    const policies = policy ? [{ ...blank(BACKEND_TLS_POLICY, name + suffix), spec: policy }] : []
    const isFree = (object: KubeObject): boolean => {
      const live = ifReadable(facts.get(kindOf(object), namespace, object.metadata.name))
      return !live || live.metadata.annotations?.[ANNOTATIONS.madeFrom] === madeFrom
    }
    if ([...routes, ...policies].every(isFree)) return { routes, policies }
  }
  throw new Problem(409, 'name-taken', `${nameOf(ingress)} has too many routes named after it. Remove one first.`)
}

/** Every listener has accepted it, and found its backends. */
export function servedCheck(route: RouteObject): HoldsCheck {
  const name = nameOf(route)
  const conditions = ['Accepted', 'ResolvedRefs'].map((type) => ({ type, status: 'True' }))
  const denial = (type: string): unknown => ({ status: { parents: [{ conditions: [{ type, status: 'False' }] }] } })
  return {
    type: 'holds',
    object: refOf(route),
    holds: {
      status: {
        parents: route.spec!.parentRefs.map(({ name, sectionName }) => ({
          parentRef: { name, ...(sectionName && { sectionName }) },
          conditions,
        })),
      },
    },
    waiting: `Waiting for the Gateway to accept ${name}.`,
    blocked: [
      {
        holds: denial('Accepted'),
        message: `The Gateway has not accepted ${name}. It may lack a listener that takes it.`,
      },
      { holds: denial('ResolvedRefs'), message: `The Gateway cannot find a backend of ${name}.` },
    ],
  }
}
