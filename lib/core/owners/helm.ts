import type { Owner } from '@/lib/core/model/owner'

export const helm: Owner = {
  claim({ metadata: { labels = {}, annotations, managedFields, ownerReferences } }) {
    const name = annotations?.['meta.helm.sh/release-name']
    // A Deployment copies its annotations to its ReplicaSets, and Flux speaks for the releases that it installs.
    if (!name || ownerReferences?.length || labels['helm.toolkit.fluxcd.io/name']) return undefined
    const serverSide = managedFields?.some(({ manager, operation }) => manager === 'helm' && operation === 'Apply')
    const next = serverSide
      ? 'If the chart sets this field, the next upgrade fails on a conflict until it is run with --force-conflicts.'
      : 'If the chart sets this field, the next upgrade or rollback puts its value back.'
    const consequence = `${next} To make this last, change the chart’s values.`
    return { code: 'helm', kind: 'Helm release', name, consequence, language: 'yaml' }
  },
}
