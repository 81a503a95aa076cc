import { createHash } from 'node:crypto'
import type { Hpa, KubeObject, Workload } from '@/lib/core/model/objects'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { CANARY, DEPLOYMENT, hpaType } from '@/sandbox/kube/types'
import { isFrozen, type World } from '@/sandbox/world'
import { childOf, runOperator } from './operator'
import type { Labels } from './workloads'

type Canary = KubeObject<
  { targetRef: { name: string }; autoscalerRef?: { kind: string; name: string; primaryScalerReplicas?: object } },
  { phase?: string; lastAppliedSpec?: string }
>

/** Keeps a Deployment's primary and its HPA. A new version passes its analysis as soon as its pods are ready. */
export function startFlagger(world: World): void {
  const enqueue = runOperator<Canary>(world, {
    type: CANARY,
    children: [],
    reconcile: async (canary) => (isFrozen(canary) ? undefined : reconcile(world, canary)),
  })
  const canaries = new Mirror<Canary>(world, CANARY).onChange((now) => now && enqueue(keyOf(now)))
  new Mirror(world, DEPLOYMENT).onChange((now) => {
    for (const canary of canaries.all())
      if (canary.metadata.namespace === now?.metadata.namespace) enqueue(keyOf(canary))
  })
}

function isReady({ metadata, spec, status = {} }: Workload): boolean {
  const counts = [status.replicas, status.updatedReplicas, status.readyReplicas]
  return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === spec?.replicas)
}

function primarySpec({ spec }: Workload): object {
  const { selector, template } = spec!
  const matchLabels: Labels = Object.fromEntries(
    Object.entries(selector.matchLabels ?? {}).map(([key, value]) => [key, `${value}-primary`]),
  )
  const metadata = { ...template.metadata, labels: { ...template.metadata?.labels, ...matchLabels } }
  return { selector: { matchLabels }, template: { ...template, metadata } }
}

/** Made once, and overwritten at each promotion. Resolves to the original's minimum. */
async function copyHpa({ api, version }: World, canary: Canary, promoting: boolean): Promise<number | undefined> {
  const { autoscalerRef: ref, targetRef } = canary.spec!
  if (ref?.kind !== 'HorizontalPodAutoscaler') return undefined
  const original = await api.get<Hpa>({ ...hpaType(version), namespace: canary.metadata.namespace, name: ref.name })
  const scaleTargetRef = { ...DEPLOYMENT, name: `${targetRef.name}-primary` }
  const spec = { ...original.spec, scaleTargetRef, ...ref.primaryScalerReplicas }
  const copy = { ...hpaType(version), metadata: childOf(canary, `${ref.name}-primary`, undefined, true), spec }
  if (!(await api.find(copy))) await api.create(copy)
  else if (promoting) await api.patch(copy, { spec })
  return original.spec?.minReplicas
}

async function reconcile(world: World, canary: Canary): Promise<void> {
  const { api } = world
  const { targetRef, autoscalerRef } = canary.spec!
  const { phase, lastAppliedSpec } = canary.status ?? {}
  const target = await api.find<Workload>({ ...DEPLOYMENT, namespace: canary.metadata.namespace, name: targetRef.name })
  if (!target) return
  const named = { ...DEPLOYMENT, metadata: childOf(canary, `${targetRef.name}-primary`, undefined, true) }
  const primary = await api.find<Workload>(named)
  const count = target.spec?.replicas
  if (!primary) return void (await api.create({ ...named, spec: { ...primarySpec(target), replicas: count || 1 } }))
  const least = await copyHpa(world, canary, phase === 'Promoting')
  const version = createHash('sha1').update(JSON.stringify(target.spec?.template)).digest('hex').slice(0, 10)
  const enter = async (next: string, replicas?: number): Promise<void> => {
    if (replicas !== undefined) await api.patch(target, { spec: { replicas } })
    await api.setStatus(canary, { phase: next, lastAppliedSpec: version })
  }
  if (!isReady(primary)) return
  if (!phase) return enter('Initialized', 0)
  if (version !== lastAppliedSpec)
    return enter('Progressing', count || (autoscalerRef ? least : primary.spec?.replicas) || 1)
  if (phase === 'Promoting') return enter('Succeeded', 0)
  if (phase !== 'Progressing' || !isReady(target)) return
  await api.patch(primary, { spec: { ...primarySpec(target), ...(!autoscalerRef && { replicas: count }) } })
  await enter('Promoting')
}
