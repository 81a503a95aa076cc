import { isOwnedBy } from '@/lib/core/model/chain'
import { parseTime } from '@/lib/core/model/duration'
import type { Facts, Read } from '@/lib/core/model/facts'
import { findCondition, type KubeObject } from '@/lib/core/model/objects'
import { compareText } from '@/lib/core/model/words'
import { JOB, type Job } from '@/lib/core/model/workload-kinds'

export const STARTED_BY = 'cronjob.kubernetes.io/instantiate'

export interface Outcome {
  state: 'running' | 'suspended' | 'succeeded' | 'failed'
  endedAt?: number
  /** The Job controller's words. */
  failure?: string
}

export function judgeRun(job: Job): Outcome {
  const [failed, complete] = ['Failed', 'Complete'].map((type) => findCondition(job, type))
  if (failed?.status === 'True') {
    return { state: 'failed', endedAt: parseTime(failed.lastTransitionTime), failure: failed.message ?? failed.reason }
  }
  if (complete?.status === 'True') return { state: 'succeeded', endedAt: parseTime(complete.lastTransitionTime) }
  return { state: job.spec?.suspend ? 'suspended' : 'running' }
}

/** The Jobs that a CronJob still keeps, newest first. */
export function readRuns(facts: Facts, cronJob: KubeObject): Read<Job[]> {
  const read = facts.list(JOB, cronJob.metadata.namespace ?? '')
  if (read.gap) return read
  const order = ({ metadata }: Job): string => `${metadata.creationTimestamp} ${metadata.name}`
  return { value: read.value.filter((job) => isOwnedBy(job, cronJob)).sort((a, b) => compareText(order(b), order(a))) }
}
