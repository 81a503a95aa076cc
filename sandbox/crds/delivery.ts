import { CANARY, ROLLOUT } from '@/sandbox/kube/types'
import { anything, crd, each, fields, flag, integer, text } from './schema'

const reference = each(text, 'apiVersion', 'kind', 'name')

const rollout = {
  replicas: integer,
  paused: flag,
  restartAt: { ...text, format: 'date-time' },
  workloadRef: fields({ ...reference, scaleDown: text }),
}

const canary = {
  targetRef: fields(reference, 'apiVersion', 'kind', 'name'),
  autoscalerRef: fields({ ...reference, primaryScalerReplicas: fields(each(integer, 'minReplicas', 'maxReplicas')) }),
}

export const DELIVERY_CRDS = [
  crd(ROLLOUT, {
    plural: 'rollouts',
    scale: 'replicas',
    scalePaths: { statusReplicasPath: '.status.HPAReplicas', labelSelectorPath: '.status.selector' },
    spec: { ...anything, properties: rollout },
  }),
  crd(CANARY, { plural: 'canaries', spec: { ...anything, properties: canary } }),
]
