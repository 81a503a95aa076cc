import { nameOf } from '@/lib/core/model/objects'
import { listed } from '@/lib/core/model/words'
import type { ServiceView } from './exposure-view'

function listDoors({ type, entries, ranges, externalIPs }: ServiceView): string[] {
  return [
    ...entries.map((entry) => nameOf(entry.ref)),
    ...(type === 'LoadBalancer' ? [ranges.length > 0 ? 'a load balancer with an allow-list' : 'a load balancer'] : []),
    ...(type === 'NodePort' ? ['node ports'] : []),
    ...(externalIPs.length > 0 ? ['external IPs'] : []),
  ]
}

/**
 * Who can reach a Service, in words. `unseen` are the kinds of entry point that the caller may not list, and `all` the
 * app's Services, of which another may be open.
 */
export function reachSentence(service: ServiceView, unseen: string[], all: ServiceView[]): string {
  const { ref, type } = service
  const doors = listDoors(service)
  const doubt = unseen.length > 0 ? ` You may not list these kinds, so there could be more: ${listed(unseen)}.` : ''
  const open = all.filter((other) => listDoors(other).length > 0)
  if (doors.length === 0 && open.length > 0) {
    const ways = open.map((other) => `${nameOf(other.ref)} (${listed(listDoors(other))})`)
    return `The app is open to the outside through ${listed(ways)}, not through ${nameOf(ref)}.${doubt}`
  }
  if (doors.length === 0)
    return `${nameOf(ref)} ${doubt ? 'has no way in that you can see' : 'is reached only from inside the cluster'}.${doubt}`
  const lead = type === 'ClusterIP' ? `${nameOf(ref)} is ClusterIP, and open` : `${nameOf(ref)} is open`
  return `${lead} to the outside through ${listed(doors)}.${doubt}`
}
