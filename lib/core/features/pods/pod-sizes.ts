import type { Pod } from '@/lib/core/model/objects'
import { formatQuantity, parseQuantity } from '@/lib/core/model/quantity'

/** In cores and bytes. */
export interface Usage {
  cpu: number
  memory: number
}

export type Measure = keyof Usage
export type PodSizes = Partial<Record<`${Measure}${'Request' | 'Limit'}`, number>>

/** What a pod asks for and may take while it runs, so without the init containers that have ended by then. */
export function podSizes({ spec }: Pod): PodSizes {
  const sidecars = spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? []
  const running = [...sidecars, ...(spec?.containers ?? [])]
  function total(side: 'requests' | 'limits', measure: Measure): number | undefined {
    const whole = spec?.resources?.[side]?.[measure]
    if (whole !== undefined) return parseQuantity(whole)
    const stated = running.map(({ resources }) => resources?.[side]?.[measure]).filter((one) => one !== undefined)
    // One container without a limit leaves the pod without one.
    if (side === 'limits' && stated.length < running.length) return undefined
    return stated.reduce((sum: number, one) => sum + (parseQuantity(one) ?? 0), 0) || undefined
  }
  return {
    cpuRequest: total('requests', 'cpu'),
    cpuLimit: total('limits', 'cpu'),
    memoryRequest: total('requests', 'memory'),
    memoryLimit: total('limits', 'memory'),
  }
}

/** To the millicore or the MiB. */
export function formatUse(amount: number, measure: Measure): string {
  return measure === 'cpu'
    ? formatQuantity(Number(amount.toFixed(3)))
    : formatQuantity(Math.round(amount / 2 ** 20) * 2 ** 20, 'bytes')
}

/** "42m used, 100m requested, no limit". */
export function describeUse(used: number, sizes: PodSizes | undefined, measure: Measure): string {
  const [request, limit] = [sizes?.[`${measure}Request`], sizes?.[`${measure}Limit`]]
  const asked = request ? `${formatUse(request, measure)} requested` : 'no request'
  return `${formatUse(used, measure)} used, ${asked}, ${limit ? `limit ${formatUse(limit, measure)}` : 'no limit'}`
}
