import { conditionOf } from '@/lib/core/kube/objects'
import { awxExposure } from './awx-exposure'
import { AWX, operatorFailure } from './awx-resource'
import { awxScaling } from './awx-scaling'
import { awxSettings } from './awx-settings'
import type { Owner } from './owner'

export const awx: Owner = {
  app: {
    kind: AWX,
    componentOf(workloadName, appName) {
      const part = workloadName.startsWith(`${appName}-`) ? workloadName.slice(appName.length + 1) : 'server'
      return part.replace(/^postgres-\d+$/, 'postgres')
    },
    describe(app) {
      if (conditionOf(app, 'Failure')?.status === 'True') return { failure: operatorFailure(app).message }
      // Running=True stays after a run has ended; only its reason tells.
      return { phase: conditionOf(app, 'Running')?.reason === 'Running' ? 'Reconciling' : undefined }
    },
  },
  ...awxScaling,
  ...awxExposure,
  ...awxSettings,
}
