import type { Blocker } from '@/lib/core/changes/plan'
import type { Facts } from '@/lib/core/kube/facts'
import { DEPLOYMENT, type Kind } from '@/lib/core/kube/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/kube/objects'

export const AWX: Kind = { group: 'awx.ansible.com', kind: 'AWX' }

export type Awx = KubeObject<Record<string, unknown>>

export const AWX_COMPONENTS = ['web', 'task'] as const
export type AwxComponent = (typeof AWX_COMPONENTS)[number]

/** `N-web` or `N-task`; or, without a component, the one Deployment of operators before 2.0. */
export function awxDeploymentRef(awx: Awx, component?: AwxComponent): ObjectRef {
  const { namespace, name } = refOf(awx)
  return { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: component ? `${name}-${component}` : name }
}

export function awxDeployment(facts: Facts, awx: Awx, component?: AwxComponent): Workload | undefined {
  const { namespace, name } = awxDeploymentRef(awx, component)
  return facts.get<Workload>(DEPLOYMENT, namespace, name).value
}

/** For any operator that reports through the Ansible operator's conditions. The CRD prunes their messages. */
export function operatorFailure(resource: KubeObject): Blocker {
  return {
    object: refOf(resource),
    holds: { status: { conditions: [{ type: 'Failure', status: 'True' }] } },
    message: `The operator reports a failure on ${nameOf(resource)}. Its log has the cause.`,
  }
}
