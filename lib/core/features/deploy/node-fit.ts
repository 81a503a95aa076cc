import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { NODE } from '@/lib/core/model/kinds'
import { nameOf, type Workload } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { formatQuantity, parseQuantity } from '@/lib/core/model/quantity'
import type { Container } from './container-edits'

/** Up to `small`, any node holds it, so the nodes are not listed. From `rare` on, few do. */
const RESOURCES = [
  { name: 'cpu', unit: 'count', words: 'CPUs', small: 1, rare: 48 },
  { name: 'memory', unit: 'bytes', words: 'of memory', small: 2 ** 30, rare: 2 ** 37 },
] as const

/** The API server accepts a request that no node can hold, and the pod then waits for ever. */
export function warnOfNodeFit(facts: Facts, workload: Workload): Warning[] {
  const { containers = [], initContainers = [] } = workload.spec?.template?.spec ?? {}
  return RESOURCES.flatMap(({ name, unit, words, small, rare }) => {
    const request = ({ resources }: Container): number =>
      parseQuantity(resources?.requests?.[name] ?? resources?.limits?.[name]) ?? 0
    const together = containers.reduce((sum, container) => sum + request(container), 0)
    const asked = Math.max(together, ...initContainers.map(request))
    if (asked <= small) return []
    const nodes = ifReadable(facts.list(NODE, '')) ?? []
    const most = Math.max(...nodes.map(({ status }) => parseQuantity(status?.allocatable?.[name]) ?? 0))
    if (nodes.length > 0 ? asked <= most : asked < rare) return []
    const room =
      nodes.length > 0
        ? `The largest node has ${formatQuantity(most, unit)}, so it will not start.`
        : 'The nodes cannot be listed, but few have that much.'
    const slip = [...containers, ...initContainers].map(request).find((cores) => name === 'cpu' && cores >= 10)
    const asks = `A pod of ${nameOf(workload)} asks for ${formatQuantity(asked, unit)} ${words}.`
    return notice('no-node-fits', `${asks} ${room}${slip ? ` Did you mean ${slip}m?` : ''}`)
  })
}
