import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { quotaMistake } from '@/lib/core/features/autoscaling/mistakes'
import { quotaUnknown, quotaUnstated } from '@/lib/core/features/scaling/forecast'
import {
  addUsage,
  chargeClaim,
  chargePod,
  findUnstated,
  quotaKey,
  QuotaLedger,
  quotaLines,
  timesUsage,
  type Unread,
  type Usage,
} from '@/lib/core/features/scaling/quota'
import type { Facts } from '@/lib/core/model/facts'
import { HPA, isKind, kindOf, SERVICE, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import {
  type Hpa,
  type KubeObject,
  nameOf,
  type Quota,
  type Service,
  type VolumeClaim,
  type Workload,
} from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { formatAmount, isOver, type QuotaRow } from './quota-words'

function serviceUsage({ spec }: Service): Usage {
  const balanced = spec?.type === 'LoadBalancer'
  const nodePorts = balanced || spec?.type === 'NodePort' ? (spec.ports?.length ?? 0) : 0
  return { 'services.loadbalancers': Number(balanced), 'services.nodeports': nodePorts }
}

function ownUsage(facts: Facts, object: KubeObject): Usage {
  const { group, plural } = facts.resource(kindOf(object))!
  const counts = group ? { [`count/${plural}.${group}`]: 1 } : { [`count/${plural}`]: 1, [plural]: 1 }
  return { ...counts, ...(isKind(object, SERVICE) && serviceUsage(object as Service)) }
}

function workloadSpec(object: KubeObject): Workload['spec'] {
  return isKind(object, ...WORKLOAD_KINDS) ? (object as Workload).spec : undefined
}

function usageUnder(facts: Facts, quota: Quota, object: KubeObject, unread: Unread): Usage {
  if (isKind(object, VOLUME_CLAIM)) return chargeClaim(facts, quota, object as VolumeClaim, unread)
  const spec = workloadSpec(object)
  if (!spec?.template) return ownUsage(facts, object)
  const each = addUsage(
    chargePod(facts, quota, spec.template, unread),
    ...(spec.volumeClaimTemplates ?? []).map((claim) => chargeClaim(facts, quota, claim, unread)),
  )
  return addUsage(ownUsage(facts, object), timesUsage(each, spec.replicas ?? 1))
}

/** An autoscaler that fits at first may still be unable to reach its maximum. */
function warnMaximums(facts: Facts, namespace: string, objects: KubeObject[]): Warning[] {
  const workloads = objects.filter((object) => workloadSpec(object)?.template) as Workload[]
  return (objects.filter((object) => isKind(object, HPA)) as Hpa[]).flatMap(({ spec }) => {
    const scaled = spec && workloads.find((workload) => nameOf(workload) === nameOf(spec.scaleTargetRef))
    if (!scaled) return []
    const ledger = new QuotaLedger(facts, namespace)
    for (const other of workloads) if (other !== scaled) ledger.take(other, other.spec?.replicas ?? 1)
    const room = ledger.room(scaled)
    return quotaMistake(spec.maxReplicas, { quota: room && { ...room, name: room.quota } }) || []
  })
}

/** The namespace's quotas before and after these objects are made. A dry run cannot tell this for their pods. */
export function forecastDeploy(
  facts: Facts,
  namespace: string,
  objects: KubeObject[],
): { rows: QuotaRow[]; warnings: Warning[] } {
  const { quotas, unread } = new QuotaLedger(facts, namespace)
  const rows = quotas.flatMap((quota) => {
    const added = addUsage(...objects.map((object) => usageUnder(facts, quota, object, unread)))
    return quotaLines(quota).map((line) => ({ ...line, after: line.used + (added[quotaKey(line.resource)] ?? 0) }))
  })
  const warnings = rows.filter(isOver).map(({ quota, resource, used, hard, after }) => {
    const [left, needed] = [Math.max(0, hard - used), after - used].map((amount) => formatAmount(resource, amount))
    return notice(
      'quota',
      `${namespace}'s quota allows ${left} more ${resource}; this needs ${needed}. The limit is in ResourceQuota ${quota}.`,
    )
  })
  const unstated = objects.flatMap((object) =>
    quotas.flatMap((quota) => {
      const template = workloadSpec(object)?.template
      const missing = template ? findUnstated(facts, quota, template) : []
      return missing.length > 0 ? quotaUnstated(nameOf(object), quota.metadata.name, missing) : []
    }),
  )
  return {
    rows,
    warnings: [
      ...warnings,
      ...unstated,
      ...(warnings.length + unstated.length === 0 ? warnMaximums(facts, namespace, objects) : []),
      ...(unread.size > 0 ? [quotaUnknown(namespace, unread)] : []),
    ],
  }
}
