import { nameOf } from '@/lib/core/model/objects'
import { listed } from '@/lib/core/model/words'
import type { ServiceView } from './exposure-view'

/** Who can reach a Service, in words. `unseen` are the kinds of entry point that the caller may not list. */
export function reachSentence({ ref, type, entries, ranges, externalIPs }: ServiceView, unseen: string[]): string {
  const doors = [
    ...entries.map((entry) => nameOf(entry.ref)),
    ...(type === 'LoadBalancer' ? [ranges.length > 0 ? 'a load balancer with an allow-list' : 'a load balancer'] : []),
    ...(type === 'NodePort' ? ['node ports'] : []),
    ...(externalIPs.length > 0 ? ['external IPs'] : []),
  ]
  const doubt = unseen.length > 0 ? ` You may not list these kinds, so there could be more: ${listed(unseen)}.` : ''
  if (doors.length === 0)
    return `${nameOf(ref)} ${doubt ? 'has no way in that you can see' : 'is reached only from inside the cluster'}.${doubt}`
  const lead = type === 'ClusterIP' ? `${nameOf(ref)} is ClusterIP, and open` : `${nameOf(ref)} is open`
  return `${lead} to the outside through ${listed(doors)}.${doubt}`
}
