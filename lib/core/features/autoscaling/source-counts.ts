import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf } from '@/lib/core/model/kinds'
import { type Hpa, nameOf, type Workload } from '@/lib/core/model/objects'
import { consent, type PatchStep, type Warning, type WriteStep } from '@/lib/core/model/plan'

/**
 * A count that stays in the source would fight a new autoscaler. These steps take it out. They are for the source
 * alone: written live, they would drop the app to one pod for nothing.
 */
export function releaseCounts(facts: Facts, steps: WriteStep[]): PatchStep[] {
  return steps.flatMap(({ verb, object }): PatchStep[] => {
    const ref = verb === 'create' && object.kind === 'HorizontalPodAutoscaler' && (object as Hpa).spec?.scaleTargetRef
    if (!ref) return []
    const kind = kindOf({ apiVersion: ref.apiVersion ?? '', kind: ref.kind })
    const workload = ifReadable(facts.get(kind, object.metadata.namespace ?? '', ref.name))
    if (!workload || workload.metadata.ownerReferences?.length) return []
    if (steps.some((other) => other.object.metadata.uid === workload.metadata.uid)) return []
    return [{ verb: 'patch', object: workload, edits: { '/spec/replicas': undefined }, transient: true }]
  })
}

/** Kubernetes gives a workload whose count has gone the default of 1. */
export function warnOfDip({ object }: WriteStep): Warning[] {
  if ((object as Workload).spec?.replicas === 1) return []
  const message = `The count of ${nameOf(object)} is taken out of its source, where it would fight the autoscaler. At that sync it may go to 1 pod, until the autoscaler’s next check.`
  return [consent('hand-over-dip', message)]
}
