import { required } from '@/lib/core/model/facts'
import { SECRET } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { refusal } from '@/lib/core/model/source'

function releaseName({ metadata: { labels = {}, annotations, ownerReferences } }: KubeObject): string | undefined {
  // A Deployment copies its annotations to its ReplicaSets, and Flux speaks for the releases that it installs.
  return ownerReferences?.length || labels['helm.toolkit.fluxcd.io/name']
    ? undefined
    : annotations?.['meta.helm.sh/release-name']
}

export const helm: Owner = {
  mark(object) {
    const name = releaseName(object)
    return name && `Helm ${name}`
  },

  claim(object) {
    const name = releaseName(object)
    if (!name) return undefined
    const serverSide = object.metadata.managedFields?.some(
      ({ manager, operation }) => manager === 'helm' && operation === 'Apply',
    )
    const next = serverSide
      ? 'If the chart sets this field, the next upgrade fails on a conflict until it is run with --force-conflicts.'
      : 'If the chart sets this field, the next upgrade or rollback puts its value back.'
    const consequence = `${next} To make this last, change the chart’s values.`
    return { code: 'helm', kind: 'Helm release', name, consequence, language: 'yaml' }
  },

  source(object, facts) {
    const release = releaseName(object)
    if (!release || !/^[a-z0-9][a-z0-9.-]*$/.test(release)) return undefined
    const name = `Helm release ${release}`
    const namespace = object.metadata.annotations?.['meta.helm.sh/release-namespace'] ?? object.metadata.namespace ?? ''
    const labelSelector = `owner=helm,name=${release},status!=superseded`
    const records = required(facts.list(SECRET, namespace, { labelSelector }), `the Secrets that record ${name}`)
    const [latest] = records
      .filter(({ metadata }) => metadata.labels?.name === release)
      .toSorted((a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version))
    if (!latest) throw refusal('source-unknown', `No Secret in ${namespace} records ${name}.`)
    const status = latest.metadata.labels?.status
    const message = `${name} is ${status}, not deployed. Finish or roll back that operation first.`
    return {
      reconciler: 'helm',
      name,
      holder: latest,
      namespace,
      builds: [{ tool: 'helm', release: latest, helm: { name: release, namespace, layers: [] } }],
      prunes: true,
      obstacle: status === 'deployed' ? undefined : { code: 'release-busy', message },
    }
  },
}
