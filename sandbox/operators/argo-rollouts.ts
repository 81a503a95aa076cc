import { createHash } from 'node:crypto'
import { parseDuration } from '@/lib/core/model/duration'
import type { KubeObject, Pod, PodTemplate, Workload } from '@/lib/core/model/objects'
import { formatSelector } from '@/lib/core/model/selector'
import { ignoring } from '@/sandbox/kube/api'
import { holds } from '@/sandbox/kube/converge'
import { timestamp } from '@/sandbox/kube/events'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { DEPLOYMENT, POD, REPLICA_SET, ROLLOUT } from '@/sandbox/kube/types'
import { isFrozen, type World } from '@/sandbox/world'
import { childOf, runOperator } from './operator'

const HASH = 'rollouts-pod-template-hash'
const REVISION = 'rollout.argoproj.io/revision'

interface Step {
  setWeight?: number
  pause?: { duration?: string | number }
}

interface Spec extends Partial<Pick<NonNullable<Workload['spec']>, 'replicas' | 'paused' | 'selector' | 'template'>> {
  restartAt?: string
  workloadRef?: { name: string; scaleDown?: string }
  strategy?: { canary?: { steps?: Step[]; trafficRouting?: object }; blueGreen?: { autoPromotionEnabled?: boolean } }
}

/** Null takes a field out. */
interface Progress {
  currentPodHash?: string
  stableRS?: string
  currentStepIndex?: number
  pauseConditions?: { reason: string; startTime: string }[] | null
  controllerPause?: boolean | null
  abort?: boolean | null
  promoteFull?: boolean | null
  restartedAt?: string
}

type Rollout = KubeObject<Spec, Progress>

const UNPAUSED = { pauseConditions: null, controllerPause: null }

/** Runs canary steps and blue-green pauses with real ReplicaSets. Every analysis passes, and no Service is switched. */
export function startArgoRollouts(world: World): void {
  const lenders = new Map<string, string>()
  const enqueue = runOperator<Rollout>(world, {
    type: ROLLOUT,
    children: [REPLICA_SET],
    childLabels: HASH,
    followsStatus: true,
    async reconcile(rollout) {
      const { namespace } = rollout.metadata
      if (rollout.spec?.workloadRef) lenders.set(`${namespace}/${rollout.spec.workloadRef.name}`, keyOf(rollout))
      const waits = !isFrozen(rollout) && (await reconcile(world, rollout))
      if (waits) setTimeout(enqueue, 500, keyOf(rollout)).unref()
    },
  })
  // Promote and abort arrive through the status.
  new Mirror(world, ROLLOUT).onChange((now) => now && enqueue(keyOf(now)))
  new Mirror(world, DEPLOYMENT).onChange((now) => now && lenders.has(keyOf(now)) && enqueue(lenders.get(keyOf(now))!))
}

function hashTemplate(template: PodTemplate): string {
  const letters = 'bcdfghjklmnpqrstvwxz2456789'
  const bytes = createHash('sha1').update(JSON.stringify(template)).digest().subarray(0, 9)
  return [...bytes].map((byte) => letters[byte % letters.length]).join('')
}

/** A blue-green release is a full set of new pods, and then perhaps a pause. */
function stepsOf({ strategy }: Spec): Step[] {
  if (!strategy?.blueGreen) return strategy?.canary?.steps ?? []
  return [{ setWeight: 100 }, ...(strategy.blueGreen.autoPromotionEnabled === false ? [{ pause: {} }] : [])]
}

/** One move at most. `settled`: the pods are as the present step wants them. */
function advance(spec: Spec, now: Progress, settled: boolean): Progress {
  const steps = stepsOf(spec)
  const index = now.currentStepIndex ?? 0
  const onward = { ...UNPAUSED, currentStepIndex: index + 1 }
  if (now.promoteFull && index < steps.length) return { ...UNPAUSED, abort: null, currentStepIndex: steps.length }
  if (now.abort) return { ...UNPAUSED, currentStepIndex: 0 }
  if (spec.paused) return {}
  if (index >= steps.length) return settled ? { stableRS: now.currentPodHash, promoteFull: null } : {}
  const { pause } = steps[index]!
  if (!pause) return settled ? onward : {}
  const reason = spec.strategy?.blueGreen ? 'BlueGreenPause' : 'CanaryPauseStep'
  if (!now.controllerPause) return { controllerPause: true, pauseConditions: [{ reason, startTime: timestamp() }] }
  const since = now.pauseConditions?.[0]?.startTime
  const length = parseDuration(String(pause.duration).replace(/\d$/, '$&s')) ?? Infinity
  return !since || Date.now() >= Date.parse(since) + length ? onward : {}
}

/** Deletes one old pod at a time. Resolves to whether none is left. */
async function restart(
  { api }: World,
  { metadata, spec }: Rollout,
  selector: string,
  ready: boolean,
): Promise<boolean> {
  const pods = await api.list<Pod>(POD, metadata.namespace, { labelSelector: `${selector},${HASH}` })
  const old = pods.filter((pod) => Date.parse(pod.metadata.creationTimestamp!) < Date.parse(spec!.restartAt!))
  if (old[0] && ready && !pods.some((pod) => pod.metadata.deletionTimestamp)) await api.delete(old[0])
  return old.length === 0
}

/** Resolves to whether only time will bring the next move. */
async function reconcile(world: World, rollout: Rollout): Promise<boolean> {
  const { api } = world
  const { metadata, spec = {}, status = {} } = rollout
  const { namespace, name } = metadata
  if (spec.replicas === undefined) return api.patch(rollout, { spec: { replicas: 1 } }).then(() => false)
  const lender =
    spec.workloadRef && (await api.find<Workload>({ ...DEPLOYMENT, namespace, name: spec.workloadRef.name }))
  const [template, selector] = [lender?.spec?.template ?? spec.template, spec.selector ?? lender?.spec?.selector]
  if (!template || !selector) return false

  const [hash, steps, count] = [hashTemplate(template), stepsOf(spec), spec.replicas]
  const stableRS = status.stableRS ?? hash
  const releasing = stableRS !== hash
  const fresh = { ...UNPAUSED, abort: null, promoteFull: null, currentStepIndex: releasing ? 0 : steps.length }
  const now: Progress = {
    ...status,
    ...((status.currentPodHash !== hash || !releasing) && fresh),
    currentPodHash: hash,
    stableRS,
  }
  const index = now.currentStepIndex ?? 0
  const set = steps.slice(0, index + 1).findLast((step) => step.setWeight !== undefined)?.setWeight ?? 0
  const weight = now.abort ? 0 : index >= steps.length ? 100 : set
  const routed = Boolean(spec.strategy?.canary?.trafficRouting)
  const updated = Math.ceil((count * weight) / 100)
  const wanted = { [stableRS]: routed || spec.strategy?.blueGreen ? count : count - updated, [hash]: updated }

  const listed = await api.list<Workload>(REPLICA_SET, namespace, { labelSelector: HASH })
  const sets = listed.filter((one) => one.metadata.ownerReferences?.[0]?.uid === metadata.uid)
  const versionOf = (one: Workload): string => one.metadata.labels![HASH]!
  if (!sets.some((one) => versionOf(one) === hash)) {
    const labels = { ...template.metadata?.labels, [HASH]: hash }
    await api.create({
      ...REPLICA_SET,
      metadata: {
        ...childOf(rollout, `${name}-${hash}`, labels, true),
        annotations: { [REVISION]: `${sets.length + 1}` },
      },
      spec: {
        replicas: updated,
        selector: { ...selector, matchLabels: { ...selector.matchLabels, [HASH]: hash } },
        template: { ...template, metadata: { ...template.metadata, labels } },
      },
    })
    return false
  }
  const readyOf = (one: Workload): number => one.status?.readyReplicas ?? 0
  const wantOf = (one: Workload): number => wanted[versionOf(one)] ?? 0
  const ready = sets.every((one) => readyOf(one) >= wantOf(one))
  for (const one of sets) {
    // Old pods go only once those that replace them are ready.
    const replicas =
      ready || versionOf(one) === hash ? wantOf(one) : Math.max(wantOf(one), Math.min(one.spec!.replicas!, count))
    if (replicas !== one.spec?.replicas) await api.patch(one, { spec: { replicas } })
  }
  const settled = ready && sets.every((one) => (one.status?.replicas ?? 0) === wantOf(one))
  const next = { ...now, ...(releasing && advance(spec, now, settled)) }
  const restarting = spec.restartAt !== undefined && spec.restartAt !== status.restartedAt
  if (restarting && (await restart(world, rollout, formatSelector(selector), settled)))
    next.restartedAt = spec.restartAt

  const sum = (pick: (one: Workload) => number): number => sets.reduce((total, one) => total + pick(one), 0)
  const replicas = sum((one) => one.status?.replicas ?? 0)
  const healthy = settled && !releasing && !restarting
  const written = {
    ...next,
    phase: next.abort
      ? 'Degraded'
      : spec.paused || next.pauseConditions
        ? 'Paused'
        : healthy
          ? 'Healthy'
          : 'Progressing',
    message: next.abort ? `RolloutAborted: Rollout aborted update to revision ${sets.length}` : null,
    observedGeneration: String(metadata.generation),
    workloadObservedGeneration: lender && String(lender.metadata.generation),
    selector: formatSelector(selector),
    replicas,
    HPAReplicas: replicas,
    readyReplicas: sum(readyOf),
    availableReplicas: sum(readyOf),
    updatedReplicas: sum((one) => (versionOf(one) === hash ? (one.status?.replicas ?? 0) : 0)),
    ...(routed &&
      ready && {
        canary: {
          weights: { canary: { weight: releasing ? weight : 0 }, stable: { weight: releasing ? 100 - weight : 100 } },
        },
      }),
  }
  if (!holds(status, written)) {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: written }
    await api.patch(rollout, patch, { subresource: 'status' }).catch(ignoring(404, 409))
  }
  const migrates = /^(onsuccess|progressively)$/.test(spec.workloadRef?.scaleDown ?? '') && sets.length === 1
  if (healthy && migrates && lender?.spec?.replicas) await api.patch(lender, { spec: { replicas: 0 } })
  return restarting || (releasing && steps[index]?.pause?.duration !== undefined)
}
