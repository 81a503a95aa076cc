import { type Chain, findIn } from '@/lib/core/model/chain'
import type { Kind } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import type { PatchStep } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'

export const STORAGE_CLUSTER: Kind = { group: 'ocs.openshift.io', kind: 'StorageCluster' }

const BLOCK = '/spec/multiCloudGateway'

/** Once the block exists, the StorageCluster overwrites all of these on its NooBaa. */
const OVERWRITTEN = ['disableLoadBalancerService', 'disableRoutes', 'denyHTTP']

/** The StorageCluster that overwrites the spec of the NooBaa in this chain, if one does. */
export function storageClusterAbove(chain: Chain): KubeObject | undefined {
  const cluster = findIn(chain, STORAGE_CLUSTER)
  return cluster && valueAt(cluster, `${BLOCK}/reconcileStrategy`) !== 'ignore' ? cluster : undefined
}

/** Sets fields of `multiCloudGateway`. A new block takes over the NooBaa's switches, which it would otherwise reset. */
export function gatewayStep(cluster: KubeObject, noobaa: KubeObject, fields: Record<string, unknown>): PatchStep {
  const taken = valueAt(cluster, BLOCK) ? [] : OVERWRITTEN.filter((field) => valueAt(noobaa, `/spec/${field}`) === true)
  const all = Object.entries({ ...Object.fromEntries(taken.map((field) => [field, true])), ...fields })
  return {
    verb: 'patch',
    object: cluster,
    edits: Object.fromEntries(all.map(([field, value]) => [`${BLOCK}/${field}`, value])),
  }
}
