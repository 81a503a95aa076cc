import type { V1PersistentVolumeClaim } from '@kubernetes/client-node'
import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import {
  addUsage,
  covers,
  podUsage,
  quotaKey,
  quotaLines,
  timesUsage,
  type Usage,
} from '@/lib/core/features/scaling/quota'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isKind, kindOf, QUOTA, SERVICE, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import type { KubeObject, Quota, Service, Wire, Workload } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { parseQuantity } from '@/lib/core/model/quantity'
import { formatAmount, isOver, type QuotaRow } from './quota-words'

function claimUsage({ spec }: Pick<Wire<V1PersistentVolumeClaim>, 'spec'>): Usage {
  const storage = parseQuantity(spec?.resources?.requests?.storage) ?? 0
  const usage = { persistentvolumeclaims: 1, 'requests.storage': storage }
  const ofClass = Object.entries(usage).map(([key, amount]) => [
    `${spec?.storageClassName}.storageclass.storage.k8s.io/${key}`,
    amount,
  ])
  return { ...usage, 'count/persistentvolumeclaims': 1, ...Object.fromEntries(ofClass) }
}

function serviceUsage({ spec }: Service): Usage {
  const balanced = spec?.type === 'LoadBalancer'
  const nodePorts = balanced || spec?.type === 'NodePort' ? (spec.ports?.length ?? 0) : 0
  return { 'services.loadbalancers': Number(balanced), 'services.nodeports': nodePorts }
}

function ownUsage(facts: Facts, object: KubeObject): Usage {
  if (isKind(object, VOLUME_CLAIM)) return claimUsage(object as Wire<V1PersistentVolumeClaim>)
  const { group, plural } = facts.resource(kindOf(object))!
  const counts = group ? { [`count/${plural}.${group}`]: 1 } : { [`count/${plural}`]: 1, [plural]: 1 }
  return { ...counts, ...(isKind(object, SERVICE) && serviceUsage(object as Service)) }
}

function usageUnder(facts: Facts, quota: Quota, object: KubeObject): Usage {
  const spec = isKind(object, ...WORKLOAD_KINDS) ? (object as Workload).spec : undefined
  if (!spec?.template) return ownUsage(facts, object)
  const pod = podUsage(facts, object.metadata.namespace!, spec.template)
  const each = addUsage(
    covers(quota, spec.template, pod) ? pod : {},
    ...(spec.volumeClaimTemplates ?? []).map(claimUsage),
  )
  return addUsage(ownUsage(facts, object), timesUsage(each, spec.replicas ?? 1))
}

/** The namespace's quotas before and after these objects are made. A dry run cannot tell this for their pods. */
export function forecastDeploy(
  facts: Facts,
  namespace: string,
  objects: KubeObject[],
): { rows: QuotaRow[]; warnings: Warning[] } {
  const quotas = ifReadable(facts.list(QUOTA, namespace))
  if (!quotas) {
    return {
      rows: [],
      warnings: [
        notice('quota-unknown', `Trimtab cannot read the quota of ${namespace} as you; the pods may not fit.`),
      ],
    }
  }
  const rows = quotas.flatMap((quota) => {
    const added = addUsage(...objects.map((object) => usageUnder(facts, quota, object)))
    return quotaLines(quota).map((line) => ({ ...line, after: line.used + (added[quotaKey(line.resource)] ?? 0) }))
  })
  const warnings = rows.filter(isOver).map(({ quota, resource, used, hard, after }) => {
    const [left, needed] = [Math.max(0, hard - used), after - used].map((amount) => formatAmount(resource, amount))
    return notice(
      'quota',
      `${namespace}'s quota allows ${left} more ${resource}; this needs ${needed}. The limit is in ResourceQuota ${quota}.`,
    )
  })
  return { rows, warnings }
}
