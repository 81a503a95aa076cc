import type { AutoscalingAnswers } from '@/lib/core/autoscaling/answers'
import { compact, type Spec, specOf } from '@/lib/core/autoscaling/spec'
import { editsBetween } from '@/lib/core/autoscaling/spec-edits'
import { joinRedirects, notice } from '@/lib/core/changes/plan'
import { nameOf, refOf } from '@/lib/core/kube/objects'
import { valueAt } from '@/lib/core/kube/pointer'
import { scaledObjectOf } from './keda'

const BEHAVIOR = '/spec/advanced/horizontalPodAutoscalerConfig/behavior'

export const kedaAutoscaling: AutoscalingAnswers = {
  keeper({ facts, workload, hpa }) {
    const object = scaledObjectOf(facts, workload)
    // An HPA of someone else's on the same workload is edited as itself.
    if (!object || (hpa && !hpa.metadata.ownerReferences?.some(({ kind }) => kind === object.kind))) return undefined
    const spec: Spec = compact({
      minReplicas: object.spec?.minReplicaCount ?? 0,
      maxReplicas: object.spec?.maxReplicaCount ?? 100,
      metrics: hpa && specOf(hpa).metrics,
      behavior: valueAt(object, BEHAVIOR) as Spec['behavior'],
    })
    const { namespace, name } = object.metadata
    const idle = hpa
      ? undefined
      : `${nameOf(object)} has no HPA at present: it is paused, or KEDA has not made one yet.`
    return {
      object,
      spec,
      idle,
      scalesToZero: true,
      fixed: { metrics: `KEDA makes the metrics from the triggers of ${nameOf(object)}.` },
      unremovable: `${nameOf(object)} holds triggers that undo could not bring back. Remove it with: kubectl delete scaledobject ${name} -n ${namespace}`,
      write({ minReplicas = 1, maxReplicas, behavior }) {
        const edits = {
          ...editsBetween(spec.minReplicas, minReplicas, '/spec/minReplicaCount'),
          ...editsBetween(spec.maxReplicas, maxReplicas, '/spec/maxReplicaCount'),
          ...editsBetween(spec.behavior, behavior, BEHAVIOR),
        }
        const holds = { spec: { minReplicas: Math.max(minReplicas, 1), maxReplicas } }
        return joinRedirects({
          steps: [{ verb: 'patch', object, edits }],
          warnings: idle ? [notice('autoscaler-paused', `${idle} The policy applies once it runs.`)] : [],
          expect: hpa
            ? [{ type: 'holds', object: refOf(hpa), holds, waiting: 'Waiting for KEDA to update its HPA.' }]
            : [],
        })
      },
    }
  },
}
