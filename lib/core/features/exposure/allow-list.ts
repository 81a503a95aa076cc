import ipaddr from 'ipaddr.js'
import type { Service } from '@/lib/core/model/objects'
import { consent, type Warning } from '@/lib/core/model/plan'
import { type ServiceType, splitList } from './inputs'

export const RANGES_ANNOTATION = 'service.beta.kubernetes.io/load-balancer-source-ranges'

/** Who can reach a Service. No ranges means everyone. */
export interface Reach {
  type: ServiceType
  ranges: string[]
}

/** As in Kubernetes, the field wins over the annotation. */
export function allowedRanges(service: Service): string[] {
  const ranges = service.spec?.loadBalancerSourceRanges ?? []
  return ranges.length > 0
    ? ranges.map((range) => range.trim())
    : splitList(service.metadata.annotations?.[RANGES_ANNOTATION] ?? '')
}

export function serviceReach(service: Service): Reach {
  return { type: (service.spec?.type ?? 'ClusterIP') as ServiceType, ranges: allowedRanges(service) }
}

function covers(outer: string, inner: string): boolean {
  if (!ipaddr.isValidCIDR(outer) || !ipaddr.isValidCIDR(inner)) return outer === inner
  const [[network, bits], [address, innerBits]] = [ipaddr.parseCIDR(outer), ipaddr.parseCIDR(inner)]
  return network.kind() === address.kind() && bits <= innerBits && address.match(network, bits)
}

const ANYONE = 'any address'

export function describeAudience(ranges: string[]): string {
  return ranges.length === 0 || ranges.some((range) => range.endsWith('/0')) ? ANYONE : ranges.join(', ')
}

function wider(message: string): Warning {
  return consent('wider-exposure', message)
}

/** What is lost, or newly open, when `what` ("Service shop") goes from one reach to another. */
export function reachWarnings(what: string, from: Reach, to: Reach): Warning[] {
  const [was, is] = [from.type === 'LoadBalancer', to.type === 'LoadBalancer']
  if (was && is) {
    const added = to.ranges.filter((range) => !from.ranges.some((old) => covers(old, range)))
    const opens = describeAudience(from.ranges) !== ANYONE && (to.ranges.length === 0 || added.length > 0)
    return opens ? [wider(`The allow-list of ${what} widens to admit ${describeAudience(added)}.`)] : []
  }
  if (is) return [wider(`A load balancer will open ${what} to ${describeAudience(to.ranges)}.`)]

  const warnings: Warning[] = []
  if (was) {
    const message = `The external address of ${what} is released, and clients that use it are cut off. A later load balancer may get another.`
    warnings.push(consent('address-released', message))
  }
  if (to.type === 'NodePort' && (from.type === 'ClusterIP' || from.ranges.length > 0))
    warnings.push(wider(`Node ports open ${what} to anyone who can reach a node. They have no allow-list.`))
  if (from.type === 'NodePort' && to.type === 'ClusterIP')
    warnings.push(
      consent('node-ports-released', `The node ports of ${what} are released, and clients that use them are cut off.`),
    )
  return warnings
}
