import { ROLLOUT } from '@/lib/core/model/workload-kinds'
import { z } from 'zod'
import { findWorkload } from '@/lib/core/features/apps/app'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { isKind, POD } from '@/lib/core/model/kinds'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { consent, type Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, targetSchema } from '@/lib/core/model/target'

const schema = z.strictObject({ type: z.literal('delete-pod'), target: targetSchema, ...consentFields })

function plan({ target }: z.infer<typeof schema>, facts: Facts): Plan {
  const pod = readTarget(facts, target)
  if (!isKind(pod, POD)) throw new Problem(400, 'not-a-pod', `${nameOf(pod)} is not a pod.`, { field: 'target.kind' })
  const chain = readOwnerChain(facts, pod)
  const workload = findWorkload(chain)
  const lost = consent('not-replaced', `Nothing owns ${nameOf(pod)}, so nothing will replace it.`)
  return {
    summary: `Delete ${nameOf(pod)}.`,
    subject: pod,
    steps: pod.metadata.deletionTimestamp ? [] : [{ verb: 'delete', object: pod, ownersAgree: true }],
    warnings: chain.length === 1 ? [lost] : [],
    effects: workload ? [`${nameOf(workload)} will start another in its place.`] : [],
    expect: [
      { type: 'gone', object: refOf(pod), uid: pod.metadata.uid },
      ...(workload
        ? [{ type: 'rollout' as const, object: refOf(workload), anyVersion: isKind(workload, ROLLOUT) || undefined }]
        : []),
    ],
    undo: { by: 'nothing', why: 'A deleted pod cannot be brought back.' },
  }
}

export const deletePod = { schema, plan } satisfies IntentDefinition<z.infer<typeof schema>>
