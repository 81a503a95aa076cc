import { type App, appIn, listWorkloads, readServingChain } from '@/lib/core/features/apps/app'
import { isOwnedBy, readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Service, type Workload } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import { formatSelector, selects, toRequirements } from '@/lib/core/model/selector'
import { listed } from '@/lib/core/model/words'
import { isEntryPoint, readTraffic } from './entry-points'
import { fixedType } from './service-edits'

export function serves({ spec }: Service, workload: Workload): boolean {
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

const NAME_LABELS = ['app', 'app.kubernetes.io/name']

function isNamedAfter({ metadata: { name, labels } }: Service, { metadata }: Workload): boolean {
  return name === metadata.name || NAME_LABELS.some((key) => labels?.[key] === metadata.name)
}

/** The Services that are named after one of an app's workloads and select no workload at all, each with the reason. */
export function findMismatched(facts: Facts, app: App): Map<Service, string> {
  const { namespace } = refOf(app.root)
  const own = findServices(facts, app).map(nameOf)
  const pairs = (ifReadable(facts.list(SERVICE, namespace)) ?? []).flatMap((service): [Service, string][] => {
    const workload = app.components.find((component) => isNamedAfter(service, component.workload))?.workload
    const selector = formatSelector({ matchLabels: service.spec?.selector })
    if (!workload || !selector || own.includes(nameOf(service))) return []
    if (listWorkloads(facts, namespace).some((other) => serves(service, other))) return []
    const labels = formatSelector({ matchLabels: workload.spec?.template.metadata?.labels })
    return [
      [
        service,
        `${nameOf(service)} selects ${selector}, but the pods of ${nameOf(workload)} have ${labels}. Correct its selector.`,
      ],
    ]
  })
  return new Map(pairs)
}

/** The app in whose history a change to `object` belongs. For a Service or an entry point, that is the app behind it. */
export function findAppBehind(facts: Facts, object: KubeObject): KubeObject {
  const { root, components } = appIn(facts, readOwnerChain(facts, object))
  if (root !== object || components.length > 0) return root
  const { namespace } = refOf(object)
  if (isEntryPoint(object)) {
    const name = readTraffic(facts, object).rules.flatMap(({ backends }) => backends)[0]?.service
    const service = name && ifReadable(facts.get(SERVICE, namespace, name))
    return service ? findAppBehind(facts, service) : root
  }
  if (!isKind(object, SERVICE)) return root
  const service = object as Service
  const workloads = listWorkloads(facts, namespace)
  const served = workloads.filter((workload) => serves(service, workload))
  const workload = (served.length > 0 ? served : workloads).find((one) => isNamedAfter(service, one)) ?? served[0]
  return workload ? appIn(facts, readServingChain(facts, workload)).root : root
}
