import { withTemplate } from '@/lib/core/features/rollouts/rollout'
import type { V1PodDisruptionBudget } from '@kubernetes/client-node'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type Kind, kindOf } from '@/lib/core/model/kinds'
import { type Model, nameOf, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { type Check, joinRedirects, notice, type Redirect, type Warning } from '@/lib/core/model/plan'
import { readScale } from '@/lib/core/model/scale-subresource'
import { selects, toRequirements } from '@/lib/core/model/selector'
import { counted, listed } from '@/lib/core/model/words'
import { warnOfEmptyDirs } from './empty-dirs'
import { QuotaLedger, type Room, type Unread } from './quota'

type Budget = Model<V1PodDisruptionBudget>

const BUDGET: Kind<Budget> = { group: 'policy', kind: 'PodDisruptionBudget' }
const ROOM_LEFT = 'The quota will have room for '

export interface CountChange {
  /** Only its count, if no more of it can be read. */
  workload: Workload
  from: number
  to: number
}

/** The workloads whose count these checks expect to move. */
export function expectedCountChanges(facts: Facts, checks: Check[]): CountChange[] {
  return checks.flatMap((check) => {
    if (check.type !== 'rollout' || check.replicas === undefined) return []
    const { object, replicas } = check
    const read = facts.get<Workload>(kindOf(object), object.namespace, object.name)
    const summed = ask(facts, (owner) => owner.podSet?.(facts, object))
    // With no pod to go by, what a new one will ask for is unknown.
    const whole = summed?.status?.replicas ? summed : ifReadable(read)
    const plain = read.gap === 'missing' || whole?.spec?.replicas !== undefined
    const workload = plain ? whole : (readScale(facts, object) as Workload | undefined)
    const from = workload?.spec?.replicas
    if (!workload || from === undefined) return []
    const to = typeof replicas === 'number' ? replicas : Math.min(Math.max(from, replicas.min), replicas.max)
    return { workload: withTemplate(facts, workload), from, to }
  })
}

export function quotaUnknown(namespace: string, unread: Unread): Warning {
  const where = unread.has('the quota') ? `of ${namespace}` : `for the quota of ${namespace}`
  return notice('quota-unknown', `Trimtab cannot read ${listed([...unread])} ${where} as you; the pods may not fit.`)
}

export function quotaUnstated(name: string, quota: string, resources: string[]): Warning {
  const rule = `ResourceQuota ${quota} refuses every pod with a container that does not set ${listed(resources)}`
  return notice('quota', `${rule}, so no new pod of ${name} can start. Set that first.`)
}

function nameLimit({ resource, quota }: Room): string {
  return `${resource} in ResourceQuota ${quota}`
}

function forecastNamespace(facts: Facts, namespace: string, moves: CountChange[]): Partial<Redirect> {
  const ledger = new QuotaLedger(facts, namespace)
  // Pods that the quota has already refused are not in its `used`.
  const growing = moves
    .filter(({ workload }) => workload.spec?.template)
    .map(({ workload, to }) => ({ workload, needed: to - Math.min(workload.status?.replicas ?? 0, to) }))
  if (growing.length === 0 && ledger.quotas.length > 0) ledger.unread.add(`the pods of ${nameOf(moves[0]!.workload)}`)
  const warnings: Warning[] = []
  const short: { name: string; lacking: number; limit: string; warning: Warning }[] = []
  for (const [index, { workload, needed }] of growing.entries()) {
    const room = ledger.room(workload)
    const earlier = growing.slice(0, index).map((move) => move.workload.metadata.name)
    const after = index > 0 ? ` after those of ${listed(earlier)}` : ''
    const needs = `${growing.length > 1 ? nameOf(workload) : 'this'} needs ${needed}`
    if (room?.unstated) warnings.push(quotaUnstated(nameOf(workload), room.quota, [room.resource]))
    else if (room && needed > room.pods) {
      const allows = `${namespace}'s quota allows ${counted(room.pods, 'more pod')}${after}`
      const limit = nameLimit(room)
      const warning = notice('quota', `${allows}; ${needs}. The limit is ${limit}.`)
      short.push({ name: workload.metadata.name, lacking: needed - room.pods, limit, warning })
    }
    ledger.take(workload, Math.min(needed, room?.pods ?? needed))
  }
  const total = growing.reduce((sum, { needed }) => sum + needed, 0)
  if (short.length > 1) {
    const fitting = counted(total - short.reduce((sum, { lacking }) => sum + lacking, 0), 'more pod')
    const [names, limits] = [short.map(({ name }) => name), [...new Set(short.map(({ limit }) => limit))]]
    const outcome = `Taken in order, ${listed(names)} fall short. The limit is ${listed(limits)}.`
    warnings.push(notice('quota', `${namespace}'s quota allows ${fitting}; together these need ${total}. ${outcome}`))
  } else warnings.push(...short.map(({ warning }) => warning))
  if (ledger.unread.size > 0) warnings.push(quotaUnknown(namespace, ledger.unread))
  if (warnings.length > 0) return { warnings }
  const effects = growing.flatMap(({ workload, needed }) => {
    const room = ledger.room(workload, needed)
    return room
      ? `${ROOM_LEFT}${counted(room.pods, 'more pod')} of ${workload.metadata.name} (${nameLimit(room)}).`
      : []
  })
  return { effects: effects.length > 2 ? [`${ROOM_LEFT}all ${counted(total, 'new pod')} in ${namespace}.`] : effects }
}

/**
 * Says whether the quotas hold all the pods that these checks add, be they one plan's or those of several together.
 * Pods that go are not set against them: they hold their share until they have stopped.
 */
export function forecastQuota(facts: Facts, checks: Check[]): Required<Redirect> {
  const moves = expectedCountChanges(facts, checks)
  const last = new Map(moves.map((move) => [`${move.workload.metadata.namespace}/${nameOf(move.workload)}`, move]))
  const growing = [...last.values()].filter(({ from, to }) => to > from)
  const namespaces = new Set(growing.map(({ workload }) => workload.metadata.namespace))
  const hidden = checks.flatMap((check) => {
    if (check.type !== 'rollout' || !check.replicas || last.has(`${check.object.namespace}/${nameOf(check.object)}`))
      return []
    const { namespace, name } = check.object
    const unknown = isUnknown(facts.get(kindOf(check.object), namespace, name))
    return unknown ? quotaUnknown(namespace, new Set([nameOf(check.object)])) : []
  })
  return joinRedirects(
    ...[...namespaces].map((namespace) => {
      const here = growing.filter(({ workload }) => workload.metadata.namespace === namespace)
      return forecastNamespace(facts, namespace ?? '', here)
    }),
    { warnings: hidden },
  )
}

/** It moves with every pod of the namespace. */
export function isQuotaEffect(effect: string): boolean {
  return effect.startsWith(ROOM_LEFT)
}

/** A plan without its own quota forecast, for when one forecast covers it together with others. */
export function withoutQuotaForecast<Planned extends Redirect>(facts: Facts, plan: Planned): Planned {
  const own = forecastQuota(facts, plan.expect).warnings.map(({ message }) => message)
  return {
    ...plan,
    warnings: plan.warnings.filter(({ message }) => !own.includes(message)),
    effects: plan.effects?.filter((effect) => !isQuotaEffect(effect)),
  }
}

/** How many of so many healthy pods may be evicted. The controller rounds both percentages up. */
function evictable({ spec }: Budget, pods: number): number {
  const amount = (value: number | string): number =>
    typeof value === 'number' ? value : Math.ceil((Number.parseInt(value, 10) * pods) / 100)
  return spec?.maxUnavailable === undefined ? pods - amount(spec?.minAvailable ?? 0) : amount(spec.maxUnavailable)
}

function forecastDrains(facts: Facts, { workload, to }: CountChange, moves: CountChange[]): Partial<Redirect> {
  const read = facts.list(BUDGET, workload.metadata.namespace ?? '')
  if (isUnknown(read) || (!read.gap && read.value.length > 0 && !workload.spec?.template)) {
    return { effects: [`Trimtab cannot tell whether a disruption budget covers ${nameOf(workload)}.`] }
  }
  const warnings = (ifReadable(read) ?? []).flatMap((budget) => {
    const selector = budget.spec?.selector
    const covered = moves.filter(
      (move) => selector && selects(toRequirements(selector), move.workload.spec?.template?.metadata?.labels),
    )
    if (!covered.some((move) => move.workload === workload)) return []
    const total = (side: 'from' | 'to'): number => covered.reduce((sum, move) => sum + move[side], 0)
    const others = Math.max(0, (budget.status?.expectedPods ?? 0) - total('from'))
    if (evictable(budget, others + total('to')) > 0) return []
    const cause = `With ${counted(to, 'pod')} of ${nameOf(workload)}, ${nameOf(budget)} allows no eviction`
    return notice('disruption-budget', `${cause}, so node drains will hang. Loosen the budget, or keep more pods.`)
  })
  return { warnings }
}

/** What follows from the counts that these checks expect: for the quota as they rise, for node drains as they fall. */
export function forecastCounts(facts: Facts, checks: Check[]): Required<Redirect> {
  const moves = expectedCountChanges(facts, checks)
  const shrinking = moves.filter(({ from, to }) => to > 0 && to < from)
  const warnings = moves.flatMap(({ workload, from, to }) => (to < from ? warnOfEmptyDirs(workload) : []))
  return joinRedirects(
    forecastQuota(facts, checks),
    { warnings },
    ...shrinking.map((move) => forecastDrains(facts, move, moves)),
  )
}
