import type { V1PersistentVolumeClaim } from '@kubernetes/client-node'
import type { Model } from '@/lib/core/model/objects'
import { ignoring } from '@/sandbox/kube/api'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { workQueue } from '@/sandbox/kube/queue'
import { VOLUME_CLAIM } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'

const STORAGE_CLASS = 'standard'
const PROVISIONER = 'sandbox.trimtab.dev/volumes'

/** Makes a volume for each claim of the default class. The real controller binds the two. */
export async function startProvisioner(world: World): Promise<void> {
  const { api } = world
  await api.create({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: STORAGE_CLASS, annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: PROVISIONER,
  })
  const type = { apiVersion: 'v1', kind: 'PersistentVolume' }
  const claims = new Mirror<Model<V1PersistentVolumeClaim>>(world, VOLUME_CLAIM)
  const provision = workQueue(world.signal, async (key) => {
    const claim = claims.get(key)
    if (claim?.spec?.storageClassName !== STORAGE_CLASS || claim.spec.volumeName) return
    const { namespace, name, uid } = claim.metadata
    const { accessModes, volumeMode, resources } = claim.spec
    const spec = {
      accessModes,
      volumeMode,
      storageClassName: STORAGE_CLASS,
      capacity: resources?.requests,
      claimRef: { ...VOLUME_CLAIM, namespace, name, uid },
      hostPath: { path: `/sandbox/${uid}` },
    }
    await api.create({ ...type, metadata: { name: `pvc-${uid}` }, spec }).catch(ignoring(409))
  })
  const remove = workQueue(world.signal, (uid) => api.delete({ ...type, name: `pvc-${uid}` }))
  claims.onChange((now, before) => (now ? provision(keyOf(now)) : remove(before!.metadata.uid!)))
}
