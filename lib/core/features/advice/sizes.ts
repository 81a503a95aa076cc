import { type Amounts, podTotal, type Sized } from '@/lib/core/features/usage/measured'
import { peak, quantile, type Values } from '@/lib/core/features/usage/usage'
import type { Situation } from './situation'

/** What Prometheus says of a component. `cpu` and `pods` share one grid. */
export interface History {
  start: number
  step: number
  /** By container: cores summed over the pods, or the busiest pod's where they share no load. */
  cpu: Record<string, Values>
  pods: Values
  /** By container, on a coarser grid. */
  memory: Record<string, Values>
  throttled: Record<string, Values>
  killed: string[]
}

const MIB = 2 ** 20
const MEMORY_MARGIN = { usual: 1.15, killed: 1.3 }
/** A smaller move is not worth a rollout. */
const WORTHWHILE = 0.15
/** Clouds charge about this much for a GiB, as a share of a core's price. */
const GIB_IN_CORES = 0.13

function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit - 1e-9) * unit
}

function leastAllowed({ limitRange }: Situation, { limits }: Sized, name: keyof Amounts): number {
  return Math.max(limitRange.least[name] ?? 0, (limits[name] ?? 0) / (limitRange.ratio[name] ?? Infinity))
}

export function wasKilled(situation: Situation, history: History, container: string): boolean {
  return situation.killed.includes(container) || history.killed.includes(container)
}

/** Memory from the highest peak of the whole history. A limit only ever rises, to make room for its request. */
export function sizeMemory(situation: Situation, history: History): Sized[] {
  return situation.measured.containers.map((container) => {
    const { name, requests, limits } = container
    const most = peak(history.memory[name] ?? [])
    if (!most || situation.fixedSizes[name]) return container
    const killed = wasKilled(situation, history, name)
    // A container that was killed reached its limit, whatever the scrapes caught.
    const needed = killed ? Math.max(most, limits.memory ?? 0) * MEMORY_MARGIN.killed : most * MEMORY_MARGIN.usual
    const memory = roundUp(Math.max(needed, leastAllowed(situation, container, 'memory')), 16 * MIB)
    const now = requests.memory ?? 0
    if (killed ? memory <= now : most <= now && memory > now * (1 - WORTHWHILE)) return container
    return {
      name,
      requests: { ...requests, memory },
      limits: { ...limits, memory: limits.memory && Math.max(limits.memory, memory) },
    }
  })
}

/** The containers with each of these totals of CPU shared out by what they use, without near repeats. */
export function sizeCpu(situation: Situation, containers: Sized[], cpu: History['cpu'], totals: number[]): Sized[][] {
  const used = containers.map(({ name }) => quantile(cpu[name] ?? [], 0.95))
  const all = used.reduce((sum, cores) => sum + cores, 0)
  const sizes = podTotal(containers, 'requests', 'cpu') ? [containers] : []
  if (containers.some(({ name }) => situation.fixedSizes[name] || !cpu[name])) return [containers]
  for (const total of totals) {
    const sized = containers.map((container, index) => {
      const share = all > 0 ? used[index]! / all : 1 / containers.length
      const wanted = Math.max(total * share, 0.01, leastAllowed(situation, container, 'cpu'))
      const cores = Math.min(roundUp(wanted * 1000, wanted < 0.2 ? 5 : 25) / 1000, container.limits.cpu ?? Infinity)
      return { ...container, requests: { ...container.requests, cpu: cores } }
    })
    const cores = podCores(sized)
    if (sizes.every((other) => Math.abs(cores / podCores(other) - 1) > WORTHWHILE)) sizes.push(sized)
  }
  return sizes
}

/** What a pod carries. Without a request nothing says, so it is never overloaded. */
export function podCores(containers: Sized[]): number {
  return podTotal(containers, 'requests', 'cpu') ?? Infinity
}

export function requested(containers: Sized[], name: keyof Amounts): number {
  return containers.reduce((sum, { requests }) => sum + (requests[name] ?? 0), 0)
}

/** In cores, with memory weighed in. */
export function podCost(containers: Sized[]): number {
  return requested(containers, 'cpu') + (requested(containers, 'memory') / 2 ** 30) * GIB_IN_CORES
}

/** How many pods of this size the namespace's quotas allow. */
export function podsAllowed({ allowances, measured }: Situation, containers: Sized[]): number {
  const counts = allowances.map(({ key, left, charge }) => {
    const [, side, name] = /^(requests|limits)\.(cpu|memory)$/.exec(key) ?? []
    const total = (all: Sized[]): number =>
      side ? all.reduce((sum, one) => sum + (one[side as 'requests' | 'limits'][name as keyof Amounts] ?? 0), 0) : 0
    return Math.floor(left / (charge + total(containers) - total(measured.containers)) + 1e-9)
  })
  return Math.min(...counts)
}

export function formatAmounts({ cpu, memory }: Amounts): Record<string, string> {
  return {
    ...(cpu && { cpu: Number.isInteger(cpu) ? String(cpu) : `${Math.round(cpu * 1000)}m` }),
    ...(memory && {
      memory: memory % MIB ? String(memory) : memory % 2 ** 30 ? `${memory / MIB}Mi` : `${memory / 2 ** 30}Gi`,
    }),
  }
}
