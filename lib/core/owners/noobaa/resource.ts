import type { Kind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { Blocker } from '@/lib/core/model/plan'

export const NOOBAA: Kind<NooBaa> = { group: 'noobaa.io', kind: 'NooBaa' }

export type NooBaa = KubeObject<
  {
    disableLoadBalancerService?: boolean
    disableRoutes?: boolean
    loadBalancerSourceSubnets?: Record<string, string[]>
  },
  { phase?: string; services?: Record<string, Record<string, string[] | undefined> | undefined> }
>

export function rejection(noobaa: KubeObject): Blocker {
  const message = `The operator has rejected the spec of ${nameOf(noobaa)}. Its conditions have the cause.`
  return { object: refOf(noobaa), holds: { status: { phase: 'Rejected' } }, message }
}
