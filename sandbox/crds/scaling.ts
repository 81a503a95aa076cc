import { SCALED_OBJECT } from '@/sandbox/kube/types'
import { anything, crd, defaulted, each, fields, flag, integer, listOf, text, textMap } from './schema'

const trigger = fields(
  { ...each(text, 'type', 'name', 'metricType'), metadata: textMap, authenticationRef: anything },
  'type',
  'metadata',
)

const scaledObject = fields(
  {
    scaleTargetRef: fields(each(text, 'apiVersion', 'kind', 'name'), 'name'),
    ...each(integer, 'minReplicaCount', 'maxReplicaCount', 'idleReplicaCount', 'pollingInterval', 'cooldownPeriod'),
    triggers: listOf(trigger),
    fallback: anything,
    advanced: fields({
      restoreToOriginalReplicaCount: flag,
      horizontalPodAutoscalerConfig: fields({ name: text, behavior: anything }),
    }),
  },
  'scaleTargetRef',
  'triggers',
)

export const SCALING_CRDS = [
  crd(SCALED_OBJECT, { plural: 'scaledobjects', spec: scaledObject }),
  crd(
    { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster' },
    {
      plural: 'clusters',
      scale: 'instances',
      spec: { ...anything, properties: { instances: defaulted({ ...integer, minimum: 1 }, 1) } },
    },
  ),
  crd(
    { apiVersion: 'monitoring.coreos.com/v1', kind: 'Prometheus' },
    { plural: 'prometheuses', scale: 'shards', spec: { ...anything, properties: each(integer, 'replicas', 'shards') } },
  ),
]
