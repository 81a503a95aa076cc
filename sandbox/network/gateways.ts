import type { KubeObject, Service } from '@/lib/core/model/objects'
import type { Mirror } from '@/sandbox/kube/mirror'
import { GATEWAY_IP } from './addresses'

export const GATEWAY_CONTROLLER = 'sandbox.trimtab.dev/gateway'

interface Reference {
  name: string
  namespace?: string
  sectionName?: string
  port?: number
}

interface Listener {
  name: string
  port: number
  hostname?: string
  allowedRoutes?: { namespaces?: { from?: string } }
}

export type Gateway = KubeObject<{ listeners: Listener[] }>
export type HttpRoute = KubeObject<{
  parentRefs?: Reference[]
  hostnames?: string[]
  rules?: { backendRefs?: Reference[] }[]
}>

export function gatewayStatus(gateway: Gateway): object {
  const conditions = [condition(gateway, 'Accepted'), condition(gateway, 'Programmed')]
  return { addresses: [{ type: 'IPAddress', value: GATEWAY_IP }], conditions }
}

/** A parent that does not exist has no controller, and so gets no entry. */
export function httpRouteStatus(route: HttpRoute, gateways: Mirror<Gateway>, services: Mirror<Service>): object {
  const keyOf = ({ namespace = route.metadata.namespace, name }: Reference): string => `${namespace}/${name}`
  const backends = route.spec?.rules?.flatMap(({ backendRefs = [] }) => backendRefs) ?? []
  const unresolved = backends.every((backend) => services.get(keyOf(backend))) ? undefined : 'BackendNotFound'
  const parents = (route.spec?.parentRefs ?? []).flatMap((parentRef) => {
    const gateway = gateways.get(keyOf(parentRef))
    if (!gateway) return []
    const conditions = [
      condition(route, 'Accepted', refusal(route, parentRef, gateway)),
      condition(route, 'ResolvedRefs', unresolved),
    ]
    return { parentRef, controllerName: GATEWAY_CONTROLLER, conditions }
  })
  return { parents }
}

const MESSAGES = {
  NoMatchingParent: 'The Gateway has no listener of that name or port.',
  NotAllowedByListeners: 'No listener allows routes from this namespace.',
  NoMatchingListenerHostname: "No listener's hostname matches the route's.",
  BackendNotFound: 'A backend Service does not exist.',
}

type Refusal = keyof typeof MESSAGES

function refusal(route: HttpRoute, { sectionName, port }: Reference, gateway: Gateway): Refusal | undefined {
  const named = gateway.spec!.listeners.filter(
    (one) => (sectionName ?? one.name) === one.name && (port ?? one.port) === one.port,
  )
  if (named.length === 0) return 'NoMatchingParent'
  const local = route.metadata.namespace === gateway.metadata.namespace
  const open = named.filter(({ allowedRoutes }) => local || (allowedRoutes?.namespaces?.from ?? 'Same') !== 'Same')
  if (open.length === 0) return 'NotAllowedByListeners'
  const hosts = route.spec?.hostnames ?? []
  const matches = ({ hostname }: Listener): boolean =>
    !hostname || hosts.length === 0 || hosts.some((host) => covers(hostname, host) || covers(host, hostname))
  return open.some(matches) ? undefined : 'NoMatchingListenerHostname'
}

function covers(pattern: string, host: string): boolean {
  return pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : pattern === host
}

function condition({ metadata }: KubeObject, type: string, refused?: Refusal): object {
  const verdict = refused
    ? { status: 'False', reason: refused, message: MESSAGES[refused] }
    : { status: 'True', reason: type, message: '' }
  return { type, ...verdict, observedGeneration: metadata.generation }
}
