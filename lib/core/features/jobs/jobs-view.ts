import { readApp } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { createdAt } from '@/lib/core/features/diagnosis/finding'
import { warningIndex } from '@/lib/core/features/diagnosis/findings'
import { lastChangedAt, podSymptoms } from '@/lib/core/features/diagnosis/pod-causes'
import { readEvents } from '@/lib/core/features/events/happening'
import { listContainers } from '@/lib/core/features/pods/containers'
import { isOwnedBy } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isKind, POD } from '@/lib/core/model/kinds'
import { type ObjectRef, type Pod, refOf } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { CRON_JOB, type CronJob, JOB, type Job } from '@/lib/core/model/workload-kinds'
import { resume, runNow, suspend } from './intents'
import { nextRuns, readTimetable, type Timetable } from './next-runs'
import { judgeRun, type Outcome, readRuns, STARTED_BY } from './runs'

const MAX_RUNS = 10
const NEXT_RUNS = 4

export interface RunView extends Outcome {
  job: ObjectRef
  startedAt?: number
  manual: boolean
  /** What went wrong in its pods, or keeps them from starting. */
  cause?: string
  /** False once its pods, and so its logs, are gone. */
  hasPods: boolean
}

export interface JobsView {
  schedule?: Timetable & { next?: number[] }
  suspended: boolean
  /** Newest first. Absent if they cannot be listed. */
  runs?: RunView[]
  /** Resume if it is suspended, else suspend. Absent for a Job that has ended. */
  toggle?: Control
  runNow?: Control
}

function explainPod(facts: Facts, pod: Pod, warningsOf: ReturnType<typeof warningIndex>): string | undefined {
  const exits = listContainers(pod).flatMap(({ name, status }) => {
    const { exitCode, reason } = status?.state?.terminated ?? {}
    if (reason === 'OOMKilled') return `Container ${name} ran out of memory.`
    return exitCode ? `Container ${name} exited with code ${exitCode}.` : []
  })
  // A pod that its node ended has exit codes that explain nothing.
  return (pod.status?.reason ? undefined : exits[0]) ?? podSymptoms({ facts, pod, warningsOf })[0]?.headline
}

function viewRuns(facts: Facts, namespace: string, jobs: Job[]): RunView[] {
  const pods = ifReadable(facts.list(POD, namespace, { labelSelector: 'job-name' }))
  const warningsOf = warningIndex(ifReadable(readEvents(facts, namespace, 'type=Warning')) ?? [])
  return jobs.slice(0, MAX_RUNS).map((job) => {
    const outcome = judgeRun(job)
    const own = pods?.filter((pod) => isOwnedBy(pod, job)).sort((a, b) => lastChangedAt(b) - lastChangedAt(a))
    const refusal = warningsOf(job.kind, job.metadata.name).find(({ reason }) => reason === 'FailedCreate')?.message
    const cause = own?.length === 0 ? refusal : own?.map((pod) => explainPod(facts, pod, warningsOf)).find(Boolean)
    return {
      ...outcome,
      job: refOf(job),
      startedAt: createdAt(job),
      manual: job.metadata.annotations?.[STARTED_BY] === 'manual',
      cause: outcome.state === 'succeeded' ? undefined : cause,
      hasPods: own?.length !== 0,
    }
  })
}

export function jobsView(facts: Facts, named: Target): JobsView {
  const root = readApp(facts, named).root as CronJob | Job
  const target = refOf(root)
  const suspended = Boolean(root.spec?.suspend)
  const toggle = planControl(facts, () =>
    suspended ? resume.plan({ type: 'resume', target }, facts) : suspend.plan({ type: 'suspend', target }, facts),
  )
  if (!isKind(root, CRON_JOB)) {
    const runs = viewRuns(facts, target.namespace, isKind(root, JOB) ? [root as Job] : [])
    return { suspended, runs, toggle: runs[0]?.endedAt ? undefined : toggle }
  }
  const cronJob = root as CronJob
  const jobs = ifReadable(readRuns(facts, cronJob))
  return {
    schedule: { ...readTimetable(cronJob), next: nextRuns(cronJob, facts.now, NEXT_RUNS) },
    suspended,
    runs: jobs && viewRuns(facts, target.namespace, jobs),
    toggle,
    runNow: planControl(facts, () => runNow.plan({ type: 'run-now', target }, facts)),
  }
}
