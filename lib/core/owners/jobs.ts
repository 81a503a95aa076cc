import { writeSuspension } from '@/lib/core/features/jobs/intents'
import { isKind } from '@/lib/core/model/kinds'
import type { Owner } from '@/lib/core/model/owner'
import { CRON_JOB, type CronJob, JOB, type Job } from '@/lib/core/model/workload-kinds'

/** They have no count, so stop and start suspend and resume them. */
export const jobs: Owner = {
  scale({ chain: [{ object }], wish }) {
    if (!isKind(object, CRON_JOB, JOB) || (wish !== 'stop' && wish !== 'start')) return undefined
    return writeSuspension(object as CronJob | Job, wish === 'stop')
  },
}
