import { findCondition } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { awxAutoscaling } from './autoscaling'
import { warnOfSettingsUndo } from './configure'
import { awxExposure } from './exposure'
import { AWX, AWX_COMPONENTS, operatorFailure } from './resource'
import { awxScaling } from './scaling'

export const awx: Owner = {
  app: {
    kind: AWX,
    leading: [...AWX_COMPONENTS],
    nameComponent(workloadName, appName) {
      const part = workloadName.startsWith(`${appName}-`) ? workloadName.slice(appName.length + 1) : 'server'
      return part.replace(/^postgres-\d+$/, 'postgres')
    },
    describe(app) {
      if (findCondition(app, 'Failure')?.status === 'True') return { failure: operatorFailure(app).message }
      // Running=True stays after a run has ended; only its reason tells.
      return { phase: findCondition(app, 'Running')?.reason === 'Running' ? 'Reconciling' : undefined }
    },
  },
  warnOfUndo: warnOfSettingsUndo,
  ...awxScaling,
  ...awxExposure,
  ...awxAutoscaling,
}
