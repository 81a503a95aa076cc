import { type QuotaLine, quotaLines } from '@/lib/core/features/scaling/quota'
import { type Facts, required } from '@/lib/core/model/facts'
import { DEPLOYMENT, NAMESPACE, QUOTA } from '@/lib/core/model/kinds'
import type { Target } from '@/lib/core/model/target'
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
      return { ...toListing(template), may: creates ? 'deploy' : reads ? 'see' : 'nothing' }
    }),
    faults,
  }
}

export function namespaceView(facts: Facts, { namespace }: Target): { quota: QuotaLine[]; mayDeploy: boolean } {
  const own = facts.get(NAMESPACE, '', namespace)
  if (own.gap === 'missing') required(own, `Namespace ${namespace}`)
  return {
    quota: required(facts.list(QUOTA, namespace), `the quota of ${namespace}`).flatMap(quotaLines),
    mayDeploy: facts.can({ verb: 'create', kind: DEPLOYMENT, namespace }),
  }
}
