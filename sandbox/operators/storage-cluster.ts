import type { KubeObject } from '@/lib/core/model/objects'
import { convergeStatus, holds } from '@/sandbox/kube/converge'
import { NOOBAA, STORAGE_CLUSTER } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { type GatewaySettings, NOOBAA_LABELS } from './noobaa-services'
import { childOf, isToldToFail, runOperator } from './operator'

type StorageCluster = KubeObject<{ multiCloudGateway?: GatewaySettings & { reconcileStrategy?: string } }>

export function startStorageClusterOperator(world: World): void {
  const { api } = world
  runOperator<StorageCluster>(world, {
    type: STORAGE_CLUSTER,
    children: [NOOBAA],
    async reconcile(cluster) {
      if (isToldToFail(world, cluster)) return convergeStatus(api, cluster, { phase: 'Error' })
      const gateway = cluster.spec?.multiCloudGateway
      if (gateway?.reconcileStrategy !== 'ignore') {
        const noobaa = { ...NOOBAA, metadata: childOf(cluster, 'noobaa', NOOBAA_LABELS, true), spec: dictated(gateway) }
        const live = await api.find(noobaa)
        if (!live) await api.create(noobaa)
        else if (!holds(live, noobaa)) await api.patch(live, noobaa)
      }
      await convergeStatus(api, cluster, { phase: 'Ready' })
    },
  })
}

/** What is overwritten on the NooBaa resource. The flags are, only once the block exists. */
function dictated(gateway: GatewaySettings | undefined): object {
  return {
    endpoints: { minCount: 1, maxCount: 2, ...gateway?.endpoints },
    autoscaler: { autoscalerType: 'hpav2', prometheusNamespace: 'openshift-monitoring', ...gateway?.autoscaler },
    ...(gateway && {
      disableLoadBalancerService: gateway.disableLoadBalancerService || null,
      disableRoutes: gateway.disableRoutes || null,
      denyHTTP: gateway.denyHTTP || null,
    }),
  }
}
