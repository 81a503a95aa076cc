import type { Kind } from '@/lib/core/model/kinds'
import { type KubeObject, type ObjectRef, refOf } from '@/lib/core/model/objects'

export const TOWER: Kind<Tower> = { group: 'tower.ansible.com', kind: 'Tower' }

/** Its spec also holds passwords in plain text: read single fields, and never pass it on whole. */
export type Tower = KubeObject<{
  tower_task_replicas?: string | number
  tower_ingress_type?: string
  tower_hostname?: string
}>

export function towerWorkload(tower: Tower, component: 'task' | 'postgres'): ObjectRef {
  const { namespace, name } = refOf(tower)
  const [kind, suffix] = component === 'task' ? ['Deployment', 'tower-task'] : ['StatefulSet', 'postgres']
  return { apiVersion: 'apps/v1', kind, namespace, name: `${name}-${suffix}` }
}
