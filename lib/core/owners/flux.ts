import type { Owner } from '@/lib/core/model/owner'

const KUSTOMIZE = 'kustomize.toolkit.fluxcd.io'
const HELM = 'helm.toolkit.fluxcd.io'

export const flux: Owner = {
  claim({ metadata: { labels = {}, annotations } }) {
    const marks = { ...labels, ...annotations }
    const mark = (key: string): string => marks[`${KUSTOMIZE}/${key}`]?.toLowerCase() ?? ''
    const ignored = mark('reconcile') === 'disabled' || ['ignore', 'ifnotpresent'].includes(mark('ssa'))
    const kustomization = labels[`${KUSTOMIZE}/name`]
    const release = labels[`${HELM}/name`]
    if (kustomization && !ignored) {
      const consequence = 'It puts back what Git says at its next interval. To make this last, commit it.'
      return { code: 'flux', kind: 'Flux Kustomization', name: kustomization, consequence, language: 'yaml' }
    }
    if (!release) return undefined
    const consequence =
      'It puts back the chart’s value at the next upgrade, or at each interval if it detects drift. ' +
      'To make this last, change the release’s values.'
    return { code: 'flux', kind: 'Flux HelmRelease', name: release, consequence, language: 'yaml' }
  },
}
