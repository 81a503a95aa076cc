import type { Facts } from '@/lib/core/kube/facts'
import { isKind } from '@/lib/core/kube/kinds'
import type { KubeObject } from '@/lib/core/kube/objects'
import { argoCd } from './argo-cd'
import { awx } from './awx'
import { awxAutoscaling } from './awx-autoscaling'
import { flux } from './flux'
import { helm } from './helm'
import { hpa } from './hpa'
import { ingress } from './ingress'
import { keda } from './keda'
import { kedaAutoscaling } from './keda-autoscaling'
import { noobaaAutoscaling } from './noobaa-autoscaling'
import { noobaa } from './noobaa'
import type { AppKind, Claim, Owner } from './owner'
import { scalable } from './scalable'
import { terraform } from './terraform'
import { tower } from './tower'

/** In the order they are asked. A function, because owners import code that asks them in turn. */
function owners(): Owner[] {
  return [
    // Operators
    awx,
    awxAutoscaling,
    noobaaAutoscaling,
    tower,
    noobaa,
    ingress,
    scalable,
    // Autoscalers: KEDA owns its HPA
    keda,
    kedaAutoscaling,
    hpa,
    // Outside the cluster
    argoCd,
    flux,
    helm,
    terraform,
  ]
}

/** The first owner's answer to a question. */
export function ask<Answer>(question: (owner: Owner) => Answer | undefined): Answer | undefined {
  for (const owner of owners()) {
    const answer = question(owner)
    if (answer !== undefined) return answer
  }
  return undefined
}

export function appKinds(): AppKind[] {
  return owners().flatMap((owner) => owner.app ?? [])
}

export function appKindOf(object: { apiVersion: string; kind: string }): AppKind | undefined {
  return appKinds().find(({ kind }) => isKind(object, kind))
}

export function claimsOn(facts: Facts, object: KubeObject): Claim[] {
  return owners().flatMap((owner) => owner.claim?.(object, facts) ?? [])
}
