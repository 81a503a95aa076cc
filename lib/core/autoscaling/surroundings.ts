import type { Facts } from '@/lib/core/kube/facts'
import { HPA } from '@/lib/core/kube/kinds'
import type { Hpa, Workload } from '@/lib/core/kube/objects'
import { requirementsOf, selects } from '@/lib/core/kube/selector'
import { podUsage, roomFor } from '@/lib/core/scaling/quota'
import { aimOf } from './locate'
import { METRICS_APIS, type Surroundings } from './mistakes'

function rivalsOf(facts: Facts, workload: Workload, own?: Hpa): string[] {
  const covers = (a: Workload, b: Workload): boolean =>
    Boolean(a.spec?.selector) && selects(requirementsOf(a.spec?.selector), b.spec?.template?.metadata?.labels)
  const hpas = facts.list<Hpa>(HPA, workload.metadata.namespace ?? '').value ?? []
  return hpas.flatMap((hpa) => {
    const other = hpa.metadata.uid !== own?.metadata.uid && aimOf(facts, hpa)
    return other && (covers(workload, other) || covers(other, workload)) ? hpa.metadata.name : []
  })
}

/** The resources that each running container requests, with the namespace's defaults filled in. */
function requestsOf(facts: Facts, { metadata, spec }: Workload): Surroundings['containers'] {
  const pod = spec?.template?.spec
  const sidecars = pod?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? []
  return [...(pod?.containers ?? []), ...sidecars].map((container) => {
    const usage = podUsage(facts, metadata.namespace ?? '', { spec: { containers: [container] } })
    const requests = Object.keys(usage).flatMap((key) => /^requests\.(.+)/.exec(key)?.[1] ?? [])
    return { name: container.name, requests }
  })
}

export function surroundingsOf(facts: Facts, workload: Workload, own?: Hpa): Surroundings {
  const template = workload.spec?.template
  const room = template && roomFor(facts, workload.metadata.namespace ?? '', template)
  const groups = [...new Set(Object.values(METRICS_APIS))]
  return {
    containers: requestsOf(facts, workload),
    podRequests: Object.keys(template?.spec?.resources?.requests ?? {}),
    absentApis: groups.filter((group) => {
      // Only the resource API's own index is small enough to read as a health check.
      const { gap } = facts.path(`/apis/${group}${group === METRICS_APIS.Resource ? '/v1beta1' : ''}`)
      return gap !== undefined && gap !== 'forbidden'
    }),
    rivals: rivalsOf(facts, workload, own),
    quota: room && { name: room.quota, resource: room.resource, pods: room.pods + (workload.status?.replicas ?? 0) },
  }
}
