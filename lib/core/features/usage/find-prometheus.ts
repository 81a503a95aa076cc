import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { SERVICE } from '@/lib/core/model/kinds'
import type { Service } from '@/lib/core/model/objects'

const NAMESPACES = ['monitoring', 'prometheus', 'observability', 'thanos', 'mimir', 'victoria-metrics']
const SELECTORS = ['operated-prometheus=true', 'app.kubernetes.io/name in (prometheus,thanos-query,vmsingle,vmselect)']
const MOST_TRIED = 4

/** By Service name, those with the longest memory first. */
const SERVERS = [
  { name: /thanos-quer(y|ier)(-frontend)?$/, ports: [9090, 10_902], path: '' },
  { name: /mimir-query-frontend$/, ports: [8080], path: '/prometheus' },
  { name: /vmselect/, ports: [8481], path: '/select/0/prometheus' },
  { name: /vmsingle|victoria-metrics-single-server$/, ports: [8428, 8429], path: '' },
  { name: /prometheus(-server|-k8s|-operated)?$/, ports: [9090, 80], path: '' },
]

export interface FoundServer {
  name: string
  /** Its API's root, through the API server's proxy. */
  path: string
  allowed: boolean
}

/** The Services that look like a Prometheus to the caller. Those of the usual namespaces come first. */
export function findPrometheus(facts: Facts): FoundServer[] {
  const rank = (services: Service[]): FoundServer[] =>
    SERVERS.flatMap((server) =>
      services.flatMap(({ metadata: { namespace, name }, spec }) => {
        const port = server.ports.find((usual) => spec?.ports?.some((one) => one.port === usual))
        if (!port || !server.name.test(name) || spec?.type === 'ExternalName') return []
        return {
          name: `Service ${name} in ${namespace}`,
          path: `/api/v1/namespaces/${namespace}/services/${name}:${port}/proxy${server.path}`,
          allowed: facts.can({ verb: 'get', kind: SERVICE, namespace, name: `${name}:${port}`, subresource: 'proxy' }),
        }
      }),
    )
  const found = [
    ...rank(NAMESPACES.flatMap((namespace) => ifReadable(facts.list(SERVICE, namespace)) ?? [])),
    ...rank(SELECTORS.flatMap((labelSelector) => ifReadable(facts.list(SERVICE, '', { labelSelector })) ?? [])),
  ]
  return [...new Map(found.map((server) => [server.path, server])).values()].slice(0, MOST_TRIED)
}
