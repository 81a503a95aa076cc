// For operators that make pods themselves: those pods, summed up in the shape of a workload.
import type { Component } from '@/lib/core/features/apps/app'
import type { Container } from '@/lib/core/features/deploy/container-edits'
import { ifReadable } from '@/lib/core/model/facts'
import { POD } from '@/lib/core/model/kinds'
import { findCondition, type Pod, refOf, type Workload } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'
import { formatSelector } from '@/lib/core/model/selector'
import type { DescribedApp, Part } from './described-app'

function readPods({ facts, resource }: DescribedApp, { pods: matchLabels }: Part): Pod[] | undefined {
  const listed = facts.list(POD, refOf(resource).namespace, { labelSelector: formatSelector({ matchLabels }) })
  return ifReadable(listed)?.filter(
    ({ metadata, status }) => !metadata.deletionTimestamp && !['Succeeded', 'Failed'].includes(status?.phase ?? ''),
  )
}

function runsRelease({ resource }: DescribedApp, part: Part, { spec }: Pod): boolean {
  const image = part.image && valueAt(resource, part.image)
  const wanted = (part.resources ? valueAt(resource, part.resources) : undefined) as Container['resources']
  const hasAmounts = ({ resources }: Container): boolean =>
    (['requests', 'limits'] as const).every((side) =>
      Object.entries(wanted?.[side] ?? {}).every(
        ([name, amount]) => parseQuantity(resources?.[side]?.[name]) === parseQuantity(String(amount)),
      ),
    )
  return spec?.containers.some((one) => (!image || one.image === image) && hasAmounts(one)) ?? false
}

/** Undefined if the pods cannot be listed. With `released`, only those that run what the resource says are up to date. */
export function sumUpPods(app: DescribedApp, released = false): Workload | undefined {
  const part = app.parts.find(({ pods }) => pods)
  const pods = part && readPods(app, part)
  if (!part || !pods) return undefined
  const { apiVersion, kind, metadata } = app.resource
  const [sample] = pods
  const replicas = Number((part.replicas ? valueAt(app.resource, part.replicas) : undefined) ?? pods.length)
  const template = {
    metadata: { labels: sample?.metadata.labels ?? part.pods },
    spec: sample?.spec ?? { containers: [] },
  }
  const status = {
    observedGeneration: metadata.generation,
    replicas: pods.length,
    readyReplicas: pods.filter((pod) => findCondition(pod, 'Ready')?.status === 'True').length,
    updatedReplicas: pods.filter((pod) => !released || runsRelease(app, part, pod)).length,
  }
  return { apiVersion, kind, metadata, spec: { replicas, selector: { matchLabels: part.pods }, template }, status }
}

/** It is named after the pods' own controller, as pages pick pods by that. */
export function ownPodsComponent(app: DescribedApp): Component | undefined {
  const part = app.parts.find(({ pods }) => pods)
  const summed = sumUpPods(app)
  if (!part || !summed) return undefined
  // No edit of a template replaces these pods.
  const workload = { ...summed, spec: { ...summed.spec!, updateStrategy: { type: 'OnDelete' } } }
  const { namespace, ...self } = refOf(app.resource)
  const { uid = '', generation } = app.resource.metadata
  const [maker] = readPods(app, part)?.[0]?.metadata.ownerReferences ?? []
  if (!maker || maker.uid === uid) return { name: part.name, workload }
  const metadata = { namespace, name: maker.name, uid: maker.uid, generation, ownerReferences: [{ ...self, uid }] }
  return { name: part.name, workload: { ...workload, apiVersion: maker.apiVersion, kind: maker.kind, metadata } }
}
