import type { Control } from '@/lib/core/features/changes/control'
import { findLeftoverServices } from '@/lib/core/features/exposure/delete-service'
import { type QuotaLine, quotaLines } from '@/lib/core/features/scaling/quota'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { type Access, DEPLOYMENT, type Kind, NAMESPACE, QUOTA, SERVICE } from '@/lib/core/model/kinds'
import type { ObjectRef } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { type NamespaceAccess, readAccess } from './namespace-access'
import { POD_SECURITY } from './team'
import { type Listing, readCatalogue, toListing } from './template'

export interface CatalogueView {
  /** `may` is the most that the caller can do with it in this namespace. */
  templates: (Listing & { may: 'deploy' | 'see' | 'nothing' })[]
  faults: string[]
}

export function catalogueView(facts: Facts, { namespace }: Target): CatalogueView {
  const { templates, faults } = readCatalogue(facts)
  return {
    templates: templates.map((template) => {
      const [creates, reads] = (['create', 'get'] as const).map((verb) =>
        template.kinds.slice(0, 1).every((kind) => facts.can({ verb, kind, namespace })),
      )
      return { ...toListing(template), may: creates ? 'deploy' : reads || template.makesNamespace ? 'see' : 'nothing' }
    }),
    faults,
  }
}

export interface NamespaceView {
  quota: QuotaLine[]
  /** Each ResourceQuota's limits as they are written. */
  limits: { name: string; hard: Record<string, string> }[]
  editQuota: Control
  mayDeploy: boolean
  podSecurity?: string
  access: NamespaceAccess
  leftovers: ObjectRef[]
  deleteService: Control
}

export function namespaceView(facts: Facts, { namespace }: Target): NamespaceView {
  const own = facts.get(NAMESPACE, '', namespace)
  if (own.gap === 'missing') required(own, `Namespace ${namespace}`)
  const quotas = required(facts.list(QUOTA, namespace), `the quota of ${namespace}`)
  const control = (verb: Access['verb'], kind: Kind): Control =>
    facts.can({ verb, kind, namespace }) ? {} : { denied: `You may not ${verb} a ${kind.kind} in ${namespace}.` }
  return {
    quota: quotas.flatMap(quotaLines),
    limits: quotas.map(({ metadata, spec }) => ({ name: metadata.name, hard: spec?.hard ?? {} })),
    editQuota: control(quotas.length > 0 ? 'patch' : 'create', QUOTA),
    mayDeploy: facts.can({ verb: 'create', kind: DEPLOYMENT, namespace }),
    podSecurity: ifReadable(own)?.metadata.labels?.[POD_SECURITY],
    access: readAccess(facts, namespace),
    leftovers: findLeftoverServices(facts, namespace),
    deleteService: control('delete', SERVICE),
  }
}
