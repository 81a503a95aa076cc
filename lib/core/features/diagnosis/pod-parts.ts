import type { V1Container, V1ContainerStatus } from '@kubernetes/client-node'
import { readPods } from '@/lib/core/features/apps/app'
import { podRow } from '@/lib/core/features/pods/pod-row'
import type { Facts } from '@/lib/core/model/facts'
import type { Pod, Wire, Workload } from '@/lib/core/model/objects'

export interface Container {
  name: string
  role: 'init' | 'sidecar' | 'main'
  spec: Wire<V1Container>
  status?: Wire<V1ContainerStatus>
}

/** In the order that they start. */
export function listContainers({ spec, status }: Pod): Container[] {
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]
  const container = (role: Container['role'], one: Container['spec']): Container => ({
    name: one.name,
    role,
    spec: one,
    status: statuses.find(({ name }) => name === one.name),
  })
  return [
    ...(spec?.initContainers ?? []).map((one) => container(one.restartPolicy === 'Always' ? 'sidecar' : 'init', one)),
    ...(spec?.containers ?? []).map((one) => container('main', one)),
  ]
}

export function volumeClaimNames({ metadata, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ name, persistentVolumeClaim, ephemeral }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  )
}

/** A selector may also match another workload's pods, as a canary's. Undefined if the caller may not list pods. */
export function ownPods(facts: Facts, workload: Workload): Pod[] | undefined {
  return readPods(facts, workload)?.filter(
    (pod) => podRow(pod).workload === `${workload.kind}/${workload.metadata.name}`,
  )
}
