import { ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { type Kind, NAMESPACE } from '@/lib/core/model/kinds'
import { refOf } from '@/lib/core/model/objects'
import type { SettingPlaces } from './settings'

const SCC: Kind = { group: 'security.openshift.io', kind: 'SecurityContextConstraints' }
const ENFORCE = 'pod-security.kubernetes.io/enforce'

export interface Prerequisite {
  code: string
  message: string
  command: string
}

/** What an administrator must allow before a privileged pod can start. */
export function privilegePrerequisites(
  facts: Facts,
  { resource, taskPrivileged: { serviceAccount } }: SettingPlaces,
): Prerequisite[] {
  const { namespace } = refOf(resource)
  const level = ifReadable(facts.get(NAMESPACE, '', namespace))?.metadata.labels?.[ENFORCE]
  const scc: Prerequisite = {
    code: 'needs-scc',
    message: `On OpenShift, ServiceAccount ${serviceAccount} needs the privileged SCC, or the new pods are refused.`,
    command: `oc adm policy add-scc-to-user privileged -z ${serviceAccount} -n ${namespace}`,
  }
  const podSecurity: Prerequisite = {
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
