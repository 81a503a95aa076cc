import type { KubeObject } from '@/lib/core/model/objects'
import { type Api, ignoring } from '@/sandbox/kube/api'
import { convergeStatus } from '@/sandbox/kube/converge'
import { APPS_DOMAIN, ROUTER_HOST } from './addresses'

export interface RouteSpec {
  host?: string
  subdomain?: string
  path?: string
  wildcardPolicy?: string
  to: { kind?: string; name: string }
  port?: { targetPort: string | number } | null
  tls?: { termination: string; certificate?: string; key?: string; insecureEdgeTerminationPolicy?: string } | null
}

export type Route = KubeObject<RouteSpec>

/** Gives the Route a host if it has none, else says whether it is admitted. `admitted` holds the older winners. */
export async function admitRoute(api: Api, route: Route, admitted: Route[]): Promise<void> {
  const { name, namespace, resourceVersion } = route.metadata
  const host = hostOf(route)
  if (!host) {
    const metadata = { resourceVersion, annotations: { 'openshift.io/host.generated': 'true' } }
    const spec = { host: `${`${name}-${namespace}`.slice(0, 63).replace(/\W+$/, '')}.${APPS_DOMAIN}` }
    return void (await api.patch(route, { metadata, spec }).catch(ignoring(404, 409)))
  }
  const rival = admitted.find((older) => clashes(older, route))
  if (!rival) admitted.push(route)
  const message = `route ${rival?.metadata.name} already exposes ${host} and is older`
  const verdict = rival ? { status: 'False', reason: 'HostAlreadyClaimed', message } : { status: 'True' }
  const router = { routerName: 'default', routerCanonicalHostname: ROUTER_HOST }
  const conditions = [{ type: 'Admitted', ...verdict }]
  await convergeStatus(api, route, {
    ingress: [{ host, ...router, wildcardPolicy: route.spec!.wildcardPolicy, conditions }],
  })
}

function hostOf({ spec }: Route): string | undefined {
  return spec?.host || (spec?.subdomain && `${spec.subdomain}.${APPS_DOMAIN}`)
}

function clashes(older: Route, newer: Route): boolean {
  if (hostOf(older) !== hostOf(newer)) return false
  if (older.metadata.namespace !== newer.metadata.namespace) return true
  const terminations = [older, newer].map(({ spec }) => spec?.tls?.termination)
  const samePath = (older.spec?.path ?? '') === (newer.spec?.path ?? '')
  return samePath || (terminations.every(Boolean) && terminations.includes('passthrough'))
}
