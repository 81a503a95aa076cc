import type { Facts } from '@/lib/core/kube/facts'
import { type Kind, NAMESPACE, ROUTE } from '@/lib/core/kube/kinds'
import { refOf } from '@/lib/core/kube/objects'
import type { OperatorSettings } from './answers'

const SCC: Kind = { group: 'security.openshift.io', kind: 'SecurityContextConstraints' }
const ENFORCE = 'pod-security.kubernetes.io/enforce'

export interface Need {
  code: string
  message: string
  command: string
}

/** What an administrator must allow before a privileged pod can start. */
export function privilegeNeeds(
  facts: Facts,
  { resource, taskPrivileged: { serviceAccount } }: OperatorSettings,
): Need[] {
  const { namespace } = refOf(resource)
  const level = facts.get(NAMESPACE, '', namespace).value?.metadata.labels?.[ENFORCE]
  const scc: Need = {
    code: 'needs-scc',
    message: `On OpenShift, ServiceAccount ${serviceAccount} needs the privileged SCC, or the new pods are refused.`,
    command: `oc adm policy add-scc-to-user privileged -z ${serviceAccount} -n ${namespace}`,
  }
  const podSecurity: Need = {
    code: 'needs-pod-security',
    message: level
      ? `Namespace ${namespace} enforces the Pod Security level ${level}, which refuses the new pods. It needs the level privileged.`
      : `Where Pod Security is enforced, namespace ${namespace} needs the level privileged.`,
    command: `kubectl label namespace ${namespace} ${ENFORCE}=privileged --overwrite`,
  }
  const openShift = facts.resource(SCC) ?? facts.resource(ROUTE)
  // Pod Security has been on by default since 1.23.
  return [...(openShift ? [scc] : []), ...(level !== 'privileged' && facts.minor >= 23 ? [podSecurity] : [])]
}
