import type { V1Container, V1ContainerStatus } from '@kubernetes/client-node'
import type { Pod, Wire } from '@/lib/core/model/objects'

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
