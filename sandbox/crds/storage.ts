import { NOOBAA, STORAGE_CLUSTER } from '@/sandbox/kube/types'
import { anything, crd, each, fields, flag, integer, listOf, oneOf, text } from './schema'

const gateway = {
  ...each(flag, 'disableLoadBalancerService', 'disableRoutes', 'denyHTTP'),
  endpoints: fields({ ...each(integer, 'minCount', 'maxCount'), resources: anything }),
  autoscaler: fields({ autoscalerType: oneOf('hpav2', 'keda'), prometheusNamespace: text }),
}

export const STORAGE_CRDS = [
  crd(NOOBAA, {
    plural: 'noobaas',
    spec: fields({
      ...gateway,
      ...each(text, 'image', 'performanceProfile'),
      loadBalancerSourceSubnets: fields(each(listOf(text), 's3', 'sts', 'iam', 'vectors')),
    }),
  }),
  crd(STORAGE_CLUSTER, {
    plural: 'storageclusters',
    spec: fields({ multiCloudGateway: fields({ ...gateway, reconcileStrategy: text }) }),
  }),
]
