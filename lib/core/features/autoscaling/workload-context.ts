import { podUsage, QuotaLedger } from '@/lib/core/features/scaling/quota'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { fromLists } from '@/lib/core/model/from-lists'
import { HPA } from '@/lib/core/model/kinds'
import type { Hpa, Workload } from '@/lib/core/model/objects'
import { selects, toRequirements } from '@/lib/core/model/selector'
import { findScaleTarget } from './locate'
import { METRICS_APIS, type WorkloadContext } from './mistakes'

function findRivalHpas(facts: Facts, workload: Workload, own?: Hpa): string[] {
  const covers = (a: Workload, b: Workload): boolean =>
    Boolean(a.spec?.selector) && selects(toRequirements(a.spec?.selector), b.spec?.template?.metadata?.labels)
  const hpas = ifReadable(facts.list(HPA, workload.metadata.namespace ?? '')) ?? []
  return hpas.flatMap((hpa) => {
    const other = hpa.metadata.uid !== own?.metadata.uid && findScaleTarget(fromLists(facts), hpa)
    return other && (covers(workload, other) || covers(other, workload)) ? hpa.metadata.name : []
  })
}

/** The resources that each running container requests, with the namespace's defaults filled in. */
function requestedResources(facts: Facts, { metadata, spec }: Workload): WorkloadContext['containers'] {
  const pod = spec?.template?.spec
  const sidecars = pod?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? []
  return [...(pod?.containers ?? []), ...sidecars].map((container) => {
    const usage = podUsage(facts, metadata.namespace ?? '', { spec: { containers: [container] } })
    const requests = Object.entries(usage).filter(([key]) => key.startsWith('requests.'))
    return {
      name: container.name,
      requests: Object.fromEntries(requests.map(([key, amount]) => [key.slice('requests.'.length), amount])),
    }
  })
}

export function readWorkloadContext(facts: Facts, workload: Workload, own?: Hpa): WorkloadContext {
  const template = workload.spec?.template
  const ledger = new QuotaLedger(facts, workload.metadata.namespace ?? '')
  const room = template && ledger.room(workload)
  const groups = [...new Set(Object.values(METRICS_APIS))]
  return {
    containers: requestedResources(facts, workload),
    podRequests: Object.keys(template?.spec?.resources?.requests ?? {}),
    absentApis: groups.filter((group) => {
      // Only the resource API's own index is small enough to read as a health check.
      const { gap } = facts.path(`/apis/${group}${group === METRICS_APIS.Resource ? '/v1beta1' : ''}`)
      return gap !== undefined && gap !== 'forbidden'
    }),
    rivals: findRivalHpas(facts, workload, own),
    quotaUnknown: ledger.unread.size > 0,
    quota: room && { name: room.quota, resource: room.resource, pods: room.pods + (workload.status?.replicas ?? 0) },
  }
}
