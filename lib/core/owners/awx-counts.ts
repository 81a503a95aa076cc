import type { Facts } from '@/lib/core/kube/facts'
import type { Awx, AwxComponent } from './awx-resource'
import { awxAtLeast } from './awx-version'

export interface AwxCounts {
  replicas?: number
  web_replicas?: number
  task_replicas?: number
}

export function awxCountsOf({ spec }: Awx): AwxCounts {
  const {
    tower_replicas,
    replicas = tower_replicas,
    web_replicas,
    task_replicas,
  } = (spec ?? {}) as Record<string, number>
  return { replicas, web_replicas, task_replicas }
}

/** The pods that the operator gives a component. Before 2.5.0 it reads 0 as unset, and an unset count ends as 1. */
export function awxPods(counts: AwxCounts, component: AwxComponent | undefined, zeroIsZero: boolean): number {
  const own = component && counts[`${component}_replicas`]
  return zeroIsZero ? (own ?? counts.replicas ?? 1) : own || counts.replicas || 1
}

/** The switch that makes the operator leave a Deployment's count alone, if one does. */
export function awxHandsOff(facts: Facts, awx: Awx, component?: AwxComponent): string | undefined {
  if (awx.spec?.auto_upgrade === false) return 'auto_upgrade'
  const flag = `${component}_manage_replicas`
  return awx.spec?.[flag] === false && awxAtLeast(facts, awx, '2.18.0') ? flag : undefined
}
