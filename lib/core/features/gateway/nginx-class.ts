import { INGRESS, INGRESS_CLASS, type Ingress } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { NGINX } from './loss'
import { buildServers, type Servers, serversOf } from './nginx-servers'

/** All that one ingress-nginx serves, as far as the caller can see. */
export interface Nginx {
  servers: Servers
  ingresses: Ingress[]
  /** Only the Ingress's own namespace could be read. */
  partial: boolean
}

const built = new WeakMap<Ingress[], Map<string, Pick<Nginx, 'servers' | 'ingresses'>>>()

export function idOf({ metadata }: Pick<Ingress, 'metadata'>): string {
  return `${metadata.namespace}/${metadata.name}`
}

export function namedClass({ metadata, spec }: Ingress): string | undefined {
  return metadata.annotations?.['kubernetes.io/ingress.class'] ?? spec?.ingressClassName
}

function isAnnotated({ metadata }: Ingress): boolean {
  return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith(NGINX))
}

/** Undefined if another controller serves this Ingress. Its `ingress` is the same one, as the servers know it. */
export function readNginx(facts: Facts, asked: Ingress): (Nginx & { ingress: Ingress }) | undefined {
  const classes = ifReadable(facts.list(INGRESS_CLASS, '')) ?? []
  const usual = classes.find(
    ({ metadata }) => metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
  )
  const classOf = (one: Ingress): string => namedClass(one) ?? usual?.metadata.name ?? ''
  const name = classOf(asked)
  const controller = classes.find(({ metadata }) => metadata.name === name)?.spec?.controller
  // F5's controller, nginx.org, has other rules and annotations.
  const isNginx = `${name} ${controller}`.includes('nginx') && !controller?.startsWith('nginx.org')
  if (controller && !isNginx) return undefined

  const everywhere = ifReadable(facts.list(INGRESS, ''))
  const listed = everywhere ?? ifReadable(facts.list(INGRESS, asked.metadata.namespace!)) ?? []
  const same = listed.find(
    (one) => idOf(one) === idOf(asked) && one.metadata.resourceVersion === asked.metadata.resourceVersion,
  )
  const all = same ? listed : [asked, ...listed.filter((one) => idOf(one) !== idOf(asked))]
  const byClass = built.get(all) ?? built.set(all, new Map()).get(all)!
  // The classes may arrive after the Ingresses.
  const key = `${name} ${usual?.metadata.name}`
  if (!byClass.has(key)) {
    const ingresses = all.filter((one) => classOf(one) === name)
    byClass.set(key, { ingresses, servers: buildServers(ingresses) })
  }
  const [found, ingress] = [byClass.get(key)!, same ?? asked]
  const near = [ingress, ...serversOf(found.servers, ingress).flatMap(({ ingresses }) => ingresses)]
  return isNginx || near.some(isAnnotated) ? { ...found, ingress, partial: !everywhere } : undefined
}

/** The canaries that take a share of this Ingress's paths. */
export function listCanaries(servers: Servers, ingress: Ingress): Ingress[] {
  const sources = serversOf(servers, ingress).flatMap(({ locations }) => locations.map(({ source }) => source))
  return [...new Set(sources.flatMap((source) => (source.ingress === ingress && source.canary?.ingress) || []))]
}

/** The Ingresses of whose paths this canary takes a share, those of its own hosts first. */
export function listPrimaries(servers: Servers, canary: Ingress): Ingress[] {
  const sources = [...serversOf(servers, canary), ...servers.values()].flatMap(({ locations }) =>
    locations.map(({ source }) => source),
  )
  return [...new Set(sources.filter((source) => source.canary?.ingress === canary).map(({ ingress }) => ingress))]
}
