import { readPods } from '@/lib/core/features/apps/app'
import { type AutoscalerView, autoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { planControl } from '@/lib/core/features/changes/control'
import { planRelease } from '@/lib/core/features/deploy/plan-release'
import { chargePod, QuotaLedger, quotaKey, quotaLines } from '@/lib/core/features/scaling/quota'
import { type Amounts, type Measured, readMeasured } from '@/lib/core/features/usage/measured'
import { quantile } from '@/lib/core/features/usage/usage'
import type { V1PodDisruptionBudget } from '@kubernetes/client-node'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type Kind, LIMIT_RANGE } from '@/lib/core/model/kinds'
import { findCondition, type Model, type Workload } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { selects, toRequirements } from '@/lib/core/model/selector'
import type { Target } from '@/lib/core/model/target'

const DISRUPTION_BUDGET: Kind<Model<V1PodDisruptionBudget>> = { group: 'policy', kind: 'PodDisruptionBudget' }
const STARTUP = { least: 15, usual: 30, most: 900 }

/** What one line of a quota leaves for this workload's pods, and charges for each today. */
export interface Allowance {
  key: string
  left: number
  charge: number
}

/** What advice must know of a component as it stands, beside its history. */
export interface Situation {
  measured: Measured
  replicas: number
  /** Absent where the workload cannot have one. */
  autoscaler?: Pick<AutoscalerView, 'spec' | 'target' | 'keeper' | 'edit' | 'unknown'>
  startupSeconds: number
  /** The fewest pods at which every disruption budget still lets a node drain. */
  budgetFloor: number
  allowances: Allowance[]
  /** The namespace's smallest request for a container, and the most that a limit may be of it. */
  limitRange: { least: Amounts; ratio: Amounts }
  /** By container: why its resources cannot be changed. */
  fixedSizes: Record<string, string>
  /** The containers whose pods tell of an OOM kill. */
  killed: string[]
  /** The limits that the caller may not read. */
  unread: string[]
}

/** From creation to Ready. A pod that took very long has more likely lost its readiness since. */
export function readStartupSeconds(facts: Facts, workload: Workload): number {
  const taken = (readPods(facts, workload) ?? []).flatMap((pod) => {
    const ready = findCondition(pod, 'Ready')
    const seconds =
      (Date.parse(ready?.lastTransitionTime ?? '') - Date.parse(pod.metadata.creationTimestamp ?? '')) / 1000
    return ready?.status === 'True' && seconds <= STARTUP.most ? seconds : []
  })
  const delays = (workload.spec?.template?.spec?.containers ?? []).map(({ startupProbe, readinessProbe }) =>
    Math.max(startupProbe?.initialDelaySeconds ?? 0, readinessProbe?.initialDelaySeconds ?? 0),
  )
  return Math.max(taken.length > 0 ? quantile(taken, 0.5) : STARTUP.usual, STARTUP.least, ...delays)
}

function podsToSpareOne(minAvailable?: number | string): number {
  if (typeof minAvailable === 'number') return minAvailable + 1
  const percent = parseInt(minAvailable ?? '0')
  return percent >= 100 ? Infinity : Math.ceil(100 / (100 - percent))
}

function readLimitRange(facts: Facts, namespace: string): Situation['limitRange'] {
  const rules = (ifReadable(facts.list(LIMIT_RANGE, namespace)) ?? [])
    .flatMap(({ spec }) => spec?.limits ?? [])
    .filter(({ type }) => type === 'Container')
  const all = (field: 'min' | 'maxLimitRequestRatio', name: string): number[] =>
    rules.flatMap((rule) => parseQuantity(rule[field]?.[name]) ?? [])
  return {
    least: { cpu: Math.max(0, ...all('min', 'cpu')), memory: Math.max(0, ...all('min', 'memory')) },
    ratio: {
      cpu: Math.min(...all('maxLimitRequestRatio', 'cpu')),
      memory: Math.min(...all('maxLimitRequestRatio', 'memory')),
    },
  }
}

function findFixedSizes(facts: Facts, { workload, containers }: Measured): Situation['fixedSizes'] {
  const chain = readOwnerChain(facts, workload)
  const reasons = containers.map(({ name }) => {
    if (workload.spec?.template?.spec?.resources) return [name, 'Its resources are set for the pod as a whole.']
    const settings = { container: containers.length > 1 ? name : undefined, memory: '1Mi' }
    return [name, planControl(facts, () => planRelease(facts, chain, settings)).off]
  })
  return Object.fromEntries(reasons.filter(([, why]) => why))
}

export function readSituation(facts: Facts, target: Target, component?: string): Situation {
  const measured = readMeasured(facts, target, component)
  const { workload, namespace } = measured
  const template = workload.spec?.template ?? {}
  const pods = readPods(facts, workload) ?? []
  const budgets = facts.list(DISRUPTION_BUDGET, namespace)
  const covering = (ifReadable(budgets) ?? []).filter(
    ({ spec }) => spec?.selector && selects(toRequirements(spec.selector), template.metadata?.labels),
  )
  const { quotas, unread } = new QuotaLedger(facts, namespace)
  const allowances = quotas.flatMap((quota) => {
    const charges = chargePod(facts, quota, template, unread)
    return quotaLines(quota).flatMap(({ resource, used, hard }) => {
      const key = quotaKey(resource)
      const charge = charges[key]
      return charge ? { key, charge, left: hard - Math.max(0, used - charge * pods.length) } : []
    })
  })
  const statuses = pods.flatMap(({ status }) => [
    ...(status?.containerStatuses ?? []),
    ...(status?.initContainerStatuses ?? []),
  ])
  return {
    measured,
    replicas: workload.kind === 'DaemonSet' ? pods.length : (workload.spec?.replicas ?? 1),
    autoscaler: autoscalingView(facts, target).autoscalers.find((one) => one.component === measured.component),
    startupSeconds: readStartupSeconds(facts, workload),
    budgetFloor: Math.max(1, ...covering.map(({ spec }) => podsToSpareOne(spec?.minAvailable))),
    allowances,
    limitRange: readLimitRange(facts, namespace),
    fixedSizes: findFixedSizes(facts, measured),
    killed: statuses
      .filter(({ state, lastState }) => [state, lastState].some((one) => one?.terminated?.reason === 'OOMKilled'))
      .map(({ name }) => name),
    unread: [...unread, ...(isUnknown(budgets) ? ['the disruption budgets'] : [])],
  }
}

/** A StatefulSet's or DaemonSet's pods each have work of their own, unless an autoscaler says otherwise. */
export function sharesLoad({ measured, autoscaler }: Situation): boolean {
  return Boolean(autoscaler?.spec) || ['Deployment', 'Rollout'].includes(measured.workload.kind)
}
