import type { App } from '@/lib/core/apps/app'
import { type Facts, required } from '@/lib/core/kube/facts'
import { isKind, SERVICE } from '@/lib/core/kube/kinds'
import { nameOf, refOf, type Service, type Workload } from '@/lib/core/kube/objects'
import { requirementsOf, selects } from '@/lib/core/kube/selector'
import { isOwnedBy } from '@/lib/core/owners/chain'
import { Problem } from '@/lib/core/problem'
import { listed } from '@/lib/core/words'
import { fixedType } from './service-edits'

function serves({ spec }: Service, workload: Workload): boolean {
  const requirements = requirementsOf({ matchLabels: spec?.selector })
  return requirements.length > 0 && selects(requirements, workload.spec?.template.metadata?.labels)
}

/** The Services that an app owns, and those that select its pods. */
export function servicesOf(facts: Facts, { root, components }: App): Service[] {
  if (isKind(root, SERVICE)) return [root as Service]
  const { namespace } = refOf(root)
  return required(facts.list<Service>(SERVICE, namespace), `the Services in ${namespace}`).filter(
    (service) => isOwnedBy(service, root) || components.some(({ workload }) => serves(service, workload)),
  )
}

/** The Service that is meant when only the app is named; undefined if it has none that could be exposed. */
export function soleService(facts: Facts, app: App): Service | undefined {
  const services = servicesOf(facts, app).filter((service) => !fixedType(service))
  if (services.length <= 1) return services[0]
  const choices = listed(
    services.map(({ metadata }) => metadata.name),
    'disjunction',
  )
  throw new Problem(409, 'ambiguous-service', `${nameOf(app.root)} has several Services. Name one: ${choices}.`, {
    field: 'target',
  })
}

export function externalAddresses({ spec, status }: Service): string[] {
  // Before 1.25 the status outlives the load balancer.
  const balancers = spec?.type === 'LoadBalancer' ? (status?.loadBalancer?.ingress ?? []) : []
  return balancers.flatMap(({ hostname, ip }) => hostname ?? ip ?? [])
}
