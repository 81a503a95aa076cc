import type { Facts } from '@/lib/core/model/facts'
import { isKind, kindOf } from '@/lib/core/model/kinds'
import { OWNERS, TEMPLATES } from '@/lib/core/registry'
import { inspectCertificate } from '@/lib/engine/readers/kube/inspect-certificate'

const SERVED = [
  ['v1', 'Service'],
  ['v1', 'Secret'],
  ['networking.k8s.io/v1', 'Ingress'],
  ['route.openshift.io/v1', 'Route'],
  ['gateway.networking.k8s.io/v1', 'HTTPRoute'],
  ...['Gateway', 'GRPCRoute', 'TLSRoute', 'ReferenceGrant', 'BackendTLSPolicy'].map((kind) => [
    'gateway.networking.k8s.io/v1',
    kind,
  ]),
]

/** Facts that are just these objects, as input for pure rules. */
export function factsOf(objects: any[], without: string[] = []): Facts {
  const resources = SERVED.filter(([, kind]) => !without.includes(kind)).map(([apiVersion, kind]) => ({
    ...kindOf({ apiVersion, kind }),
    apiVersion,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    subresources: [],
  }))
  const among = (kind, namespace) =>
    objects.filter((object) => isKind(object, kind) && ['', object.metadata.namespace].includes(namespace))
  return {
    now: 0,
    minor: 34,
    resources,
    resource: (kind) => resources.find((resource) => isKind(resource, kind)),
    get(kind, namespace, name) {
      const value = among(kind, namespace).find(({ metadata }) => metadata.name === name)
      return value ? { value } : { gap: 'missing' }
    },
    list: (kind, namespace) => ({ value: among(kind, namespace) }),
    path: () => ({ gap: 'missing' }),
    can: () => true,
    inspectCertificate,
    owners: OWNERS,
    templates: () => ({ templates: TEMPLATES, faults: [] }),
  }
}
