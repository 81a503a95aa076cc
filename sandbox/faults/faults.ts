import { findCondition, type Pod, type Workload } from '@/lib/core/model/objects'
import { type Dialled, FAULT_ANNOTATION, workloadOf } from '@/sandbox/dial-board'
import { ignoring } from '@/sandbox/kube/api'
import { workQueue } from '@/sandbox/kube/queue'
import { DEPLOYMENT, POD, STATEFUL_SET } from '@/sandbox/kube/types'
import type { Runs } from '@/sandbox/kubelet/pod-run'
import { until } from '@/sandbox/until'
import type { World } from '@/sandbox/world'
import { BREAKERS, type Fault } from './breakages'

type Undo = () => Promise<unknown>

/**
 * Causes the faults that need a write, and undoes them when their dial is cleared. The kubelet and the operators
 * read the dials for the others.
 */
export function startFaults(world: World, runs: Runs): void {
  const active = new Map<string, { fault: Fault; undo?: Undo }>()
  const enqueue = workQueue(world.signal, async (key) => {
    const [namespace, kind, name] = key.split('/') as [string, string, string]
    const workload = { namespace, kind, name }
    const { fault } = world.dials.of(workload)
    if (fault === active.get(key)?.fault) return
    await active.get(key)?.undo?.().catch(ignoring(404))
    active.delete(key)
    if (!fault) return
    const undo = fault === 'eviction' ? evict(world, runs, workload) : await breakTemplate(world, workload, fault)
    active.set(key, { fault, undo })
  })
  world.dials.onChange((namespace) => {
    for (const workload of world.dials.in(namespace)) enqueue(keyOf(workload))
    for (const key of active.keys()) enqueue(key)
  })
}

function keyOf({ namespace, kind, name }: Dialled): string {
  return `${namespace}/${kind.toLowerCase()}/${name}`
}

function evict({ api }: World, runs: Runs, workload: Dialled): Undo {
  const victim = [...runs.values()].find(
    ({ pod }) =>
      keyOf(workloadOf(pod)) === keyOf(workload) && pod.status?.phase === 'Running' && !pod.metadata.deletionTimestamp,
  )
  if (!victim) throw new Error('No pod is running yet that could be evicted.')
  victim.evict()
  return () => api.delete(victim.pod, { preconditions: { uid: victim.pod.metadata.uid } }).catch(ignoring(409))
}

async function breakTemplate(world: World, dialled: Dialled, fault: Fault): Promise<Undo | undefined> {
  const { api } = world
  const type = [DEPLOYMENT, STATEFUL_SET].find(({ kind }) => kind.toLowerCase() === dialled.kind)
  const breaker = BREAKERS[fault]
  if (!type || !breaker) return undefined
  const workload = await api.get<Workload>({ ...dialled, ...type })
  const { cause, undo, cleanUp } = await breaker(workload, world)
  const write = (mark: Fault | null, spec: object): Promise<Workload> =>
    api.patch(workload, { metadata: { annotations: { [FAULT_ANNOTATION]: mark } }, spec }, { type: 'strategic-merge' })
  await write(fault, cause)
  return async () => {
    const mended = await write(null, undo).catch(ignoring(404))
    await cleanUp?.()
    if (mended && type === STATEFUL_SET) await replaceStuckPods(world, mended)
  }
}

/** A StatefulSet waits for a broken pod for ever, even after its template is mended. */
async function replaceStuckPods({ api, signal }: World, set: Workload): Promise<void> {
  const { namespace, uid, generation } = set.metadata
  await until('the StatefulSet', signal, async () => {
    const seen = (await api.find<Workload>(set))?.status?.observedGeneration
    return (seen ?? Infinity) >= generation!
  })
  for (const pod of await api.list<Pod>(POD, namespace)) {
    const owned = pod.metadata.ownerReferences?.some((owner) => owner.uid === uid)
    if (owned && findCondition(pod, 'Ready')?.status !== 'True') await api.delete(pod)
  }
}
