import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { podRow } from '@/lib/core/features/pods/pod-row'
import { type Facts, ifReadable, optional } from '@/lib/core/model/facts'
import { isKind, POD, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type Pod, type Workload } from '@/lib/core/model/objects'
import { consent, type Plan } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { CRON_JOB, ROLLOUT } from '@/lib/core/model/workload-kinds'

function mounts(spec: Pod['spec'], claim: KubeObject): boolean {
  return spec?.volumes?.some((volume) => volume.persistentVolumeClaim?.claimName === claim.metadata.name) ?? false
}

/** The workloads and pods that mount a claim and are not among those `going`. A stopped workload counts. */
function findUsers(facts: Facts, claim: KubeObject, going: KubeObject[]): string[] {
  const namespace = claim.metadata.namespace ?? ''
  const what = (kind: string): string => `the ${kind}s in ${namespace}, which may use ${nameOf(claim)}`
  const workloads = WORKLOAD_KINDS.flatMap((kind) => optional(facts.list(kind, namespace), what(kind.kind)) ?? [])
  const pods = (optional(facts.list(POD, namespace), what('pod')) ?? []).filter(
    (pod) => !pod.metadata.deletionTimestamp && !['Succeeded', 'Failed'].includes(pod.status?.phase ?? ''),
  )
  const users = [
    ...workloads
      .filter(({ spec, metadata }) => !metadata.deletionTimestamp && mounts(spec?.template.spec, claim))
      .map(nameOf),
    // Between runs or while stopped, these have no pod to show it.
    ...(ifReadable(facts.list(CRON_JOB, namespace)) ?? [])
      .filter(({ spec }) => mounts(spec?.jobTemplate.spec?.template.spec as Pod['spec'], claim))
      .map(nameOf),
    ...(ifReadable(facts.list(ROLLOUT, namespace)) ?? [])
      .filter(({ spec }) => mounts(spec?.template?.spec, claim))
      .map(nameOf),
    ...pods
      .filter(({ spec }) => mounts(spec, claim))
      .map((pod) => podRow(pod).workload?.replace('/', ' ') ?? nameOf(pod)),
  ]
  const owners = workloads.filter(({ metadata }) =>
    metadata.ownerReferences?.some(({ uid }) => going.some((object) => object.metadata.uid === uid)),
  )
  const gone = [...going, ...owners].map(nameOf)
  return [...new Set(users)].filter((user) => !gone.includes(user))
}

/** Kubernetes would accept the deletion, and destroy the data as soon as the pods that use it are next replaced. */
export function refuseClaimsInUse(facts: Facts, claims: KubeObject[], going: KubeObject[]): void {
  for (const claim of claims) {
    const users = findUsers(facts, claim, going)
    if (users.length === 0) continue
    const message = `This would delete ${nameOf(claim)}, which ${listed(users)} still ${users.length > 1 ? 'use' : 'uses'}. Remove ${users.length > 1 ? 'those' : 'that'} first.`
    throw new Problem(409, 'claim-in-use', message)
  }
}

/** An undo that deletes claims spares those in use, names the data that is lost, and cannot itself be undone. */
export function guardClaims(facts: Facts, plan: Plan): Plan {
  const going = plan.steps.flatMap((step) => (step.verb === 'delete' ? step.object : []))
  const claims = going.filter((object) => isKind(object, VOLUME_CLAIM))
  if (claims.length === 0) return plan
  const patched = plan.steps.flatMap((step) =>
    step.verb === 'patch' ? withValues(step.object as Workload, step.edits) : [],
  )
  for (const claim of claims) {
    const released = patched.filter(({ spec }) => spec?.template && !mounts(spec.template.spec, claim))
    refuseClaimsInUse(facts, [claim], [...going, ...released])
  }
  const warned = plan.warnings.some(({ code }) => code === 'data-loss')
  const loss = consent('data-loss', `The data in ${listed(claims.map(nameOf))} is lost for good.`)
  return {
    ...plan,
    warnings: warned ? plan.warnings : [...plan.warnings, loss],
    undo: { by: 'nothing', why: 'Data that is deleted cannot be brought back.' },
  }
}
