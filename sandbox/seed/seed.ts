import type { World } from '@/sandbox/world'
import { AWX, NAMESPACE } from '@/sandbox/kube/types'

export async function seed({ api }: World): Promise<void> {
  await api.create({ ...NAMESPACE, metadata: { name: 'awx' } })
  await api.create({ ...AWX, metadata: { namespace: 'awx', name: 'awx' }, spec: {} })
}
