import type { Owner } from '@/lib/core/model/owner'
import { noobaaAutoscaling } from './autoscaling'
import { noobaaExposure } from './exposure'
import { NOOBAA, type NooBaa, rejection } from './resource'

export const noobaa: Owner = {
  app: {
    kind: NOOBAA,
    nameComponent: (workloadName, appName) =>
      workloadName
        .replace(`${appName}-`, '')
        .replace(/^noobaa-/, '')
        .replace(/^db-pg$/, 'db'),
    describe(app) {
      const phase = (app as NooBaa).status?.phase
      return { phase, failure: phase === 'Rejected' ? rejection(app).message : undefined }
    },
  },
  ...noobaaAutoscaling,
  ...noobaaExposure,
}
