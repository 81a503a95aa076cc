import type { ChangeRules } from '@/lib/core/features/changes/owner-rules'
import { REPLICAS } from '@/lib/core/features/scaling/own-count'
import { ifReadable, isUnknown } from '@/lib/core/model/facts'
import { DEPLOYMENT, isKind, type Kind } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { consent } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'

interface Pointing {
  kind: Kind
  /** Where it names its Deployment. */
  ref: string
  code: string
  plural: string
  consequence(owner: string, target: string): string
}

/** These run a Deployment's pods under another name, and leave no ownerReference on it. */
function pointingOwner({ kind, ref, code, plural, consequence }: Pointing): ChangeRules {
  return {
    contest(facts, { object, edits }) {
      if (!isKind(object, DEPLOYMENT) || !(REPLICAS in edits)) return undefined
      const { namespace = '', name } = object.metadata
      const read = facts.list(kind, namespace)
      if (isUnknown(read)) {
        return { effects: [`Trimtab cannot list ${plural} as you. One that names ${nameOf(object)} may undo this.`] }
      }
      const owners = (ifReadable(read) ?? []).filter(
        (owner) =>
          valueAt(owner, `${ref}/name`) === name && (valueAt(owner, `${ref}/kind`) ?? object.kind) === object.kind,
      )
      return { warnings: owners.map((owner) => consent(code, consequence(nameOf(owner), name))) }
    },
  }
}

export const argoRollouts = pointingOwner({
  kind: { group: 'argoproj.io', kind: 'Rollout' },
  ref: '/spec/workloadRef',
  code: 'argo-rollout',
  plural: 'Argo Rollouts',
  consequence: (owner, target) =>
    `Argo ${owner} runs the pods of Deployment ${target}, which it names in workloadRef. This count does not change the Rollout's pods, and the Rollout may set it back to 0. Scale ${owner} instead.`,
})

export const flagger = pointingOwner({
  kind: { group: 'flagger.app', kind: 'Canary' },
  ref: '/spec/targetRef',
  code: 'flagger',
  plural: 'Flagger Canaries',
  consequence: (owner, target) =>
    `Flagger ${owner} targets Deployment ${target}, and sets its count at each release and to 0 afterwards. The pods that serve are those of Deployment ${target}-primary.`,
})
