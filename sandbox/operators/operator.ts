import { dequal } from 'dequal'
import type { KubeObject, Metadata } from '@/lib/core/model/objects'
import type { Type } from '@/sandbox/kube/api'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { type Enqueue, workQueue } from '@/sandbox/kube/queue'
import type { World } from '@/sandbox/world'

export interface Operator<Resource> {
  type: Type
  /** A change to a child of these types starts a run for its owner. */
  children: Type[]
  /** A label selector that all children match, which keeps the watches small. */
  childLabels?: string
  /** Whether a child's status counts as a change. */
  followsStatus?: boolean
  reconcile(resource: Resource): Promise<void>
}

/** Runs an operator when a resource's spec, labels or annotations change, when a child does, and at a fault dial. */
export function runOperator<Resource extends KubeObject>(world: World, operator: Operator<Resource>): Enqueue {
  const resources = new Mirror<Resource>(world, operator.type)
  const enqueue = workQueue(world.signal, async (key) => {
    const known = resources.get(key)
    // A child's change can arrive before that of its owner, so the mirror may be behind.
    const resource = known && (await world.api.find<Resource>(known))
    if (resource && !resource.metadata.deletionTimestamp) await operator.reconcile(resource)
  })
  resources.onChange((now, before) => now && edited(now, before) && enqueue(keyOf(now)))
  for (const type of operator.children) {
    new Mirror(world, type, { labelSelector: operator.childLabels ?? '' }).onChange((now, before) => {
      const { namespace, ownerReferences } = (now ?? before)!.metadata
      const owner = ownerReferences?.find(({ kind }) => kind === operator.type.kind)
      if (owner && (operator.followsStatus || (before && edited(now, before)))) enqueue(`${namespace}/${owner.name}`)
    })
  }
  const failing = new Set<string>()
  world.dials.onChange((namespace) => {
    for (const resource of resources.all().filter(({ metadata }) => metadata.namespace === namespace)) {
      const key = keyOf(resource)
      if (isToldToFail(world, resource) === failing.has(key)) continue
      if (!failing.delete(key)) failing.add(key)
      enqueue(key)
    }
  })
  return enqueue
}

/** Whether `operator-failure` is dialled on the resource, or on a workload named after it. */
export function isToldToFail({ dials }: World, { metadata }: KubeObject): boolean {
  return dials
    .in(metadata.namespace!)
    .filter(({ name }) => name === metadata.name || name.startsWith(`${metadata.name}-`))
    .some((workload) => dials.of(workload).fault === 'operator-failure')
}

/** The metadata of a child. Ansible operators leave out `controller`. */
export function childOf(owner: KubeObject, name: string, labels: Metadata['labels'], controller?: true): Metadata {
  const { apiVersion, kind, metadata } = owner
  const reference = { apiVersion, kind, name: metadata.name, uid: metadata.uid!, controller }
  return { namespace: metadata.namespace, name, labels, ownerReferences: [reference] }
}

function edited(now: KubeObject | undefined, before: KubeObject | undefined): boolean {
  const essence = (object?: KubeObject): unknown =>
    object && [object.metadata.uid, object.spec, object.metadata.labels, object.metadata.annotations]
  return !dequal(essence(now), essence(before))
}
