import { z } from 'zod'
import { type Facts, required } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { isKind } from '@/lib/core/model/kinds'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { type Check, consent, joinRedirects, notice, type Plan, type Redirect } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, type Target, targetSchema } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import { CRON_JOB, type CronJob, JOB, type Job } from '@/lib/core/model/workload-kinds'
import { judgeRun, readRuns, STARTED_BY } from './runs'

/** A Job that is deleted this soon after its end may be gone before anyone has seen how it ended. */
const BRIEF_TTL_SECONDS = 30

function suspendJob(job: Job, suspend: boolean): Partial<Redirect> {
  if (judgeRun(job).endedAt) return { steps: [] }
  const condition = { type: 'Suspended', status: suspend ? 'True' : 'False' }
  const waiting = `Waiting for the controller to take up ${nameOf(job)}.`
  const moves = Boolean(job.spec?.suspend) !== suspend
  const lost = notice('work-lost', `The running pods of ${nameOf(job)} are deleted. It starts their work again later.`)
  return {
    warnings: moves && suspend ? [lost] : [],
    expect: moves
      ? [{ type: 'holds', object: refOf(job), holds: { status: { conditions: [condition] } }, waiting }]
      : [],
  }
}

function suspendCronJob(cronJob: CronJob, suspend: boolean): Partial<Redirect> {
  if (suspend) return { effects: [`${nameOf(cronJob)} starts no new run. One that is under way goes on.`] }
  const unless = cronJob.spec?.startingDeadlineSeconds === undefined ? '' : ', unless its starting deadline has passed'
  return { effects: [`If ${nameOf(cronJob)} missed a run while suspended, the latest starts at once${unless}.`] }
}

export function writeSuspension(object: CronJob | Job, suspend: boolean): Redirect {
  const outcome = isKind(object, JOB) ? suspendJob(object as Job, suspend) : suspendCronJob(object as CronJob, suspend)
  const moves = Boolean(object.spec?.suspend) !== suspend
  return joinRedirects({
    steps: moves ? [{ verb: 'patch', object, edits: { '/spec/suspend': suspend } }] : [],
    ...outcome,
  })
}

function planSuspension(facts: Facts, target: Target, suspend: boolean): Plan {
  const object = readTarget(facts, target)
  if (!isKind(object, CRON_JOB, JOB)) {
    throw new Problem(400, 'not-a-cron-job', `${nameOf(object)} is no CronJob or Job.`, { field: 'target.kind' })
  }
  return {
    summary: `${suspend ? 'Suspend' : 'Resume'} ${nameOf(object)}.`,
    subject: object,
    ...writeSuspension(object as CronJob | Job, suspend),
    undo: { by: 'inverse' },
  }
}

const suspendSchema = z.strictObject({ type: z.literal('suspend'), target: targetSchema, ...consentFields })

export const suspend = {
  schema: suspendSchema,
  plan: ({ target }, facts) => planSuspension(facts, target, true),
} satisfies IntentDefinition<z.infer<typeof suspendSchema>>

const resumeSchema = z.strictObject({ type: z.literal('resume'), target: targetSchema, ...consentFields })

export const resume = {
  schema: resumeSchema,
  plan: ({ target }, facts) => planSuspension(facts, target, false),
} satisfies IntentDefinition<z.infer<typeof resumeSchema>>

/** Numbered, so that the Job that is made has the name that was reviewed. A Job's name is at most 63 characters. */
function nameRun(cronJob: CronJob, jobs: Job[]): string {
  const prefix = `${cronJob.metadata.name.slice(0, 50).replace(/\.$/, '')}-manual-`
  const taken = jobs.map(({ metadata: { name } }) => (name.startsWith(prefix) ? name.slice(prefix.length) : ''))
  return prefix + (Math.max(0, ...taken.filter((number) => /^\d{1,4}$/.test(number)).map(Number)) + 1)
}

function newRun(cronJob: CronJob, name: string): Job {
  const { apiVersion, kind, metadata, spec } = cronJob
  const { labels, annotations } = spec?.jobTemplate.metadata ?? {}
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      namespace: metadata.namespace,
      name,
      labels,
      annotations: { ...annotations, [STARTED_BY]: 'manual' },
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid ?? '', controller: true }],
    },
    spec: spec?.jobTemplate.spec,
  }
}

function expectSuccess(job: Job): Check {
  const ended = (type: string): unknown => ({ status: { conditions: [{ type, status: 'True' }] } })
  return {
    type: 'holds',
    object: refOf(job),
    holds: ended('Complete'),
    waiting: `${nameOf(job)} has not succeeded.`,
    blocked: [{ holds: ended('Failed'), message: 'The run failed, and the CronJob’s page has the cause.' }],
  }
}

const runNowSchema = z.strictObject({ type: z.literal('run-now'), target: targetSchema, ...consentFields })

function planRunNow({ target }: z.infer<typeof runNowSchema>, facts: Facts): Plan {
  const cronJob = readTarget(facts, target) as CronJob
  const name = nameOf(cronJob)
  if (!isKind(cronJob, CRON_JOB))
    throw new Problem(400, 'not-a-cron-job', `${name} is no CronJob.`, { field: 'target.kind' })
  const what = `the Jobs in ${target.namespace}`
  const job = newRun(cronJob, nameRun(cronJob, required(facts.list(JOB, target.namespace), what)))
  const running = required(readRuns(facts, cronJob), what).filter((run) => judgeRun(run).state === 'running')
  const { concurrencyPolicy = 'Allow', suspend: suspended } = cronJob.spec ?? {}
  const overlap = `${name} allows one run at a time, and this would run beside ${listed(running.map(nameOf))}.`
  const brief = (job.spec?.ttlSecondsAfterFinished ?? Infinity) < BRIEF_TTL_SECONDS
  return {
    summary: `Run ${name} now.`,
    subject: cronJob,
    steps: [{ verb: 'create', object: job }],
    warnings: [
      ...(running.length > 0 && concurrencyPolicy !== 'Allow' ? [consent('already-running', overlap)] : []),
      ...(brief ? [notice('run-not-followed', 'The Job is deleted as it ends, so done only means started.')] : []),
    ],
    effects: [suspended ? `${name} stays suspended.` : 'The schedule stays as it is.'],
    expect: brief ? [] : [expectSuccess(job)],
    undo: { by: 'nothing', why: 'What a run has done cannot be taken back.' },
  }
}

export const runNow = { schema: runNowSchema, plan: planRunNow } satisfies IntentDefinition<
  z.infer<typeof runNowSchema>
>
