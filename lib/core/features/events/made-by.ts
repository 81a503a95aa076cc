import type { KubeObject } from '@/lib/core/model/objects'

/** What Kubernetes makes hashes and random suffixes of. With no vowels, they cannot be a word in another app's name. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]'

function namePrefix({ metadata }: KubeObject): string {
  return metadata.name.replaceAll('.', String.raw`\.`)
}

/** The names that a workload gives its pods, as a pattern. */
export function podNames(workload: KubeObject): string {
  if (workload.kind === 'StatefulSet') return String.raw`${namePrefix(workload)}-\d+`
  return `${namePrefix(workload)}${workload.kind === 'Deployment' ? `-${RANDOM}{6,10}` : ''}-${RANDOM}{5}`
}

/** Tells a workload's pods and ReplicaSets by name, because their events outlive them. */
export function madeBy(workload: KubeObject): (object: { kind: string; name: string }) => boolean {
  const pod = new RegExp(`^${podNames(workload)}$`)
  const replicaSet = new RegExp(`^${namePrefix(workload)}-${RANDOM}{6,10}$`)
  return ({ kind, name }) =>
    kind === 'Pod' ? pod.test(name) : kind === 'ReplicaSet' && workload.kind === 'Deployment' && replicaSet.test(name)
}
