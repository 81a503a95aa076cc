import type { Pod } from '@/lib/core/model/objects'
import type { Api } from '@/sandbox/kube/api'
import type { ContainerSpec } from './pod-status'

interface Reference {
  kind: 'Secret' | 'ConfigMap'
  name?: string
  key?: string
  optional?: boolean
}

/** The kubelet's message for the first volume whose Secret or ConfigMap does not exist. */
export async function mountFailure(api: Api, pod: Pod): Promise<string | undefined> {
  for (const { name, secret, configMap } of pod.spec!.volumes ?? []) {
    const failure = await firstMissing(api, pod, [
      { kind: 'Secret', name: secret?.secretName, optional: secret?.optional },
      { kind: 'ConfigMap', ...configMap },
    ])
    if (failure) return `MountVolume.SetUp failed for volume "${name}" : ${failure}`
  }
}

/** The kubelet's message for the first source of a container's environment that does not exist. */
export function environmentFailure(api: Api, pod: Pod, container: ContainerSpec): Promise<string | undefined> {
  const sources = [
    ...(container.envFrom ?? []).map(({ secretRef, configMapRef }) => [secretRef, configMapRef]),
    ...(container.env ?? []).map(({ valueFrom }) => [valueFrom?.secretKeyRef, valueFrom?.configMapKeyRef]),
  ]
  const references = sources.flatMap(([secret, configMap]): Reference[] => [
    { kind: 'Secret', ...secret },
    { kind: 'ConfigMap', ...configMap },
  ])
  return firstMissing(api, pod, references)
}

async function firstMissing(api: Api, pod: Pod, references: Reference[]): Promise<string | undefined> {
  const { namespace } = pod.metadata
  for (const { kind, name, key, optional } of references) {
    if (!name || optional) continue
    const found = await api.find<{ data?: Record<string, string> }>({ apiVersion: 'v1', kind, namespace, name })
    if (!found) return `${kind.toLowerCase()} "${name}" not found`
    if (key && found.data?.[key] === undefined) return `couldn't find key ${key} in ${kind} ${namespace}/${name}`
  }
}
