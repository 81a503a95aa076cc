import type { App } from '@/lib/core/features/apps/app'
import { isOwnedBy } from '@/lib/core/model/chain'
import { type Facts, required } from '@/lib/core/model/facts'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Service, type Workload } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import { selects, toRequirements } from '@/lib/core/model/selector'
import { listed } from '@/lib/core/model/words'
import { fixedType } from './service-edits'

function serves({ spec }: Service, workload: Workload): boolean {
  const requirements = toRequirements({ matchLabels: spec?.selector })
  return requirements.length > 0 && selects(requirements, workload.spec?.template.metadata?.labels)
}

/** The Services that an app owns, and those that select its pods. */
export function findServices(facts: Facts, { root, components }: App): Service[] {
  if (isKind(root, SERVICE)) return [root as Service]
  const { namespace } = refOf(root)
  return required(facts.list(SERVICE, namespace), `the Services in ${namespace}`).filter(
    (service) => isOwnedBy(service, root) || components.some(({ workload }) => serves(service, workload)),
  )
}

/** The Service that is meant when only the app is named; undefined if it has none that could be exposed. */
export function soleService(facts: Facts, app: App): Service | undefined {
  const services = findServices(facts, app).filter((service) => !fixedType(service))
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
