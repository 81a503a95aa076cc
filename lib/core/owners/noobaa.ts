import { nameOf } from '@/lib/core/kube/objects'
import { Problem } from '@/lib/core/problem'
import { findIn } from './chain'
import { noobaaExposure } from './noobaa-exposure'
import { NOOBAA, type NooBaa, rejection } from './noobaa-resource'
import type { Owner } from './owner'

export const noobaa: Owner = {
  app: {
    kind: NOOBAA,
    componentOf: (workloadName, appName) =>
      workloadName
        .replace(`${appName}-`, '')
        .replace(/^noobaa-/, '')
        .replace(/^db-pg$/, 'db'),
    describe(app) {
      const phase = (app as NooBaa).status?.phase
      return { phase, failure: phase === 'Rejected' ? rejection(app).message : undefined }
    },
  },
  scale({ chain, component }) {
    const resource = findIn(chain, NOOBAA)
    if (!resource) return undefined
    const what = component === 'all' ? 'pods' : `${component} pods`
    throw new Problem(409, 'fixed-count', `The operator of ${nameOf(resource)} decides how many ${what} it runs.`)
  },
  ...noobaaExposure,
}
