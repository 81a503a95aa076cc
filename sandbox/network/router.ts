import type { KubeObject } from '@/lib/core/model/objects'
import { type Api, ignoring } from '@/sandbox/kube/api'
import { convergeStatus, holds } from '@/sandbox/kube/converge'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { workQueue } from '@/sandbox/kube/queue'
import {
  GATEWAY,
  GATEWAY_CLASS,
  GRPC_ROUTE,
  HTTP_ROUTE,
  ingressType,
  ROUTE,
  SECRET,
  SERVICE,
  TLS_ROUTE,
} from '@/sandbox/kube/types'
import { isFrozen, type World } from '@/sandbox/world'
import { ROUTER_HOST, ROUTER_IP } from './addresses'
import { type Gateway, GATEWAY_CONTROLLER, gatewayStatus, type HttpRoute, httpRouteStatus } from './gateways'
import { type Ingress, type Lookups, routesOf } from './ingress-to-route'
import { admitRoute, type Route } from './routes'

export const GATEWAY_CLASS_NAME = 'sandbox'

/** An Ingress without a class is served as the first. One of the second class is turned into Routes. */
const PLAIN_CLASS = 'nginx'
const ROUTE_CLASS = 'openshift-default'
const CONTROLLERS = { [PLAIN_CLASS]: 'sandbox.trimtab.dev/ingress', [ROUTE_CLASS]: 'openshift.io/ingress-to-route' }

/** Admits Routes, Ingresses, Gateways and their routes. It carries no traffic. */
export async function startRouter(world: World): Promise<void> {
  const { api, signal, version } = world
  for (const [name, controller] of Object.entries(CONTROLLERS)) {
    await api.create({ ...ingressType(version), kind: 'IngressClass', metadata: { name }, spec: { controller } })
  }
  await api.create({
    ...GATEWAY_CLASS,
    metadata: { name: GATEWAY_CLASS_NAME },
    spec: { controllerName: GATEWAY_CONTROLLER },
  })

  const routes = new Mirror<Route>(world, ROUTE)
  const ingresses = new Mirror<Ingress>(world, ingressType(version))
  const gateways = new Mirror<Gateway>(world, GATEWAY)
  const gatewayRoutes = [HTTP_ROUTE, GRPC_ROUTE, TLS_ROUTE].map((type) => new Mirror<HttpRoute>(world, type))
  const lookups: Lookups = {
    services: new Mirror(world, SERVICE),
    certificates: new Mirror(world, SECRET, { fieldSelector: 'type=kubernetes.io/tls' }),
  }

  const enqueue = workQueue(signal, async () => {
    const admitted: Route[] = []
    const writes = [
      ...oldestFirst(routes).map((route) => admitRoute(api, route, admitted)),
      ...oldestFirst(ingresses).map((ingress) => serveIngress(api, ingress, routes, lookups)),
      ...oldestFirst(gateways).map((gateway) => convergeStatus(api, gateway, gatewayStatus(gateway))),
      ...gatewayRoutes
        .flatMap(oldestFirst)
        .map((one) => convergeStatus(api, one, httpRouteStatus(one, gateways, lookups.services))),
    ]
    await Promise.all(writes)
  })
  for (const mirror of [routes, ingresses, gateways, ...gatewayRoutes, lookups.services, lookups.certificates]) {
    mirror.onChange(() => enqueue('router'))
  }
}

/** Within a second, the order of arrival decides. */
function oldestFirst<T extends KubeObject>(mirror: Mirror<T>): T[] {
  const served = mirror.all().filter((object) => !isFrozen(object))
  return served.sort((a, b) => a.metadata.creationTimestamp!.localeCompare(b.metadata.creationTimestamp!))
}

async function serveIngress(api: Api, ingress: Ingress, routes: Mirror<Route>, lookups: Lookups): Promise<void> {
  const className =
    ingress.metadata.annotations?.['kubernetes.io/ingress.class'] ?? ingress.spec?.ingressClassName ?? PLAIN_CLASS
  const wanted = className === ROUTE_CLASS ? routesOf(ingress, lookups) : []
  for (const route of routes.all()) {
    const generated = route.metadata.ownerReferences?.some(({ uid }) => uid === ingress.metadata.uid)
    if (generated && !wanted.some((one) => keyOf(one) === keyOf(route))) await api.delete(route)
  }
  for (const route of wanted) {
    const live = routes.get(keyOf(route))
    const { spec } = route
    // Plain HTTP is redirected at first, and left to the user after that.
    const fresh = { ...spec, tls: spec?.tls && { ...spec.tls, insecureEdgeTerminationPolicy: 'Redirect' } }
    // The API server refuses what OpenShift's would, such as passthrough with a path.
    if (!live) await api.create({ ...route, spec: fresh }).catch(ignoring(403, 409, 422))
    else if (!holds(live.spec, spec)) await api.patch(live, { spec }).catch(ignoring(404, 422))
  }
  // OpenShift copies the address from the Routes that were admitted, so one whose host is held leaves none.
  const isAdmitted = (route: Route): boolean =>
    holds(routes.get(keyOf(route))?.status, { ingress: [{ conditions: [{ status: 'True' }] }] })
  const address = className === PLAIN_CLASS ? { ip: ROUTER_IP } : wanted.some(isAdmitted) && { hostname: ROUTER_HOST }
  await convergeStatus(api, ingress, { loadBalancer: { ingress: address ? [address] : null } })
}
