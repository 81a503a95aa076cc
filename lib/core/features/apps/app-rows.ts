import { CRON_JOB, isBatch, JOB } from '@/lib/core/model/workload-kinds'
import { isKind } from '@/lib/core/model/kinds'
import { refusal } from '@/lib/core/features/diagnosis/workload-causes'
import { type AppKind, findAppKind, type WithOwners } from '@/lib/core/model/owner'
import { compareRows, type Row } from '@/lib/core/model/row'
import { sortComponents } from './app'
import type { AppHealth } from './app-health'
import type { WorkloadRow } from './workload-row'

export interface AppRow extends Row, Pick<WorkloadRow, 'containers' | 'owner' | 'source'> {
  apiVersion: string
  kind: string
  health: AppHealth
  /** What is wrong; or else a schedule, or the step of a release. */
  note?: string
  createdAt?: number
  images: string[]
  components: { name: string; desired: number; ready: number }[]
  /** Itself and what runs its pods, each like `Deployment/shop`. */
  workloads: string[]
  /** Each way in from outside the cluster: a host, or else the kind of that way. */
  public?: string[]
  autoscaled?: { min: number; max: number }
  /** Of all its pods, in cores and bytes. */
  usage?: { cpu: number; memory: number }
}

/** The least that can be said of a rollout past its deadline. Events may know more. */
export const STUCK = 'The rollout is stuck.'

function describeFailure({ failure }: WorkloadRow): string | undefined {
  return failure && (/timed out progressing/.test(failure) ? STUCK : refusal(failure).headline)
}

/** What is wrong with this workload's pods or Services, if anything. */
type Trouble = (workload: WorkloadRow) => string | undefined

type State = Pick<AppRow, 'owner' | 'health' | 'note' | 'images' | 'components'>

/** One literal, since V8 is slow to add fields to a spread, and this runs for every app at each change. */
function toAppRow(root: WorkloadRow, parts: WorkloadRow[], state: State): AppRow {
  const { uid, apiVersion, kind, namespace, name, createdAt, containers, source } = root
  const { owner, health, note, images, components } = state
  const workloads = [...new Set([root, ...parts].map((one) => `${one.kind}/${one.name}`))]
  return {
    uid,
    apiVersion,
    kind,
    namespace,
    name,
    createdAt,
    containers,
    owner,
    source,
    workloads,
    images,
    health,
    note,
    components,
  }
}

function appRow(appKind: AppKind | undefined, root: WorkloadRow, workloads: WorkloadRow[], troubleOf: Trouble): AppRow {
  const { name } = root
  const components = workloads.map((workload) => ({
    name: appKind?.nameComponent(workload.name, name) ?? name,
    desired: workload.desired,
    ready: workload.ready,
  }))
  const causes = [...workloads.map(troubleOf), ...workloads.map(describeFailure)].filter(Boolean)
  const failure = (appKind && root.failure) || (causes.find((cause) => cause !== STUCK) ?? causes[0])
  const serving = workloads.filter((workload) => workload.kind === 'Deployment')
  const stopped = (serving.length > 0 ? serving : workloads).every(({ desired }) => desired === 0)
  const moving = workloads.length === 0 || workloads.some(({ rolling }) => rolling)
  const health = failure ? 'failing' : moving ? 'progressing' : stopped ? 'stopped' : 'ok'
  return toAppRow(root, workloads, {
    owner: root.owner ?? (appKind && `${root.kind} operator`),
    health,
    note: failure || root.note,
    images: [...new Set(workloads.flatMap(({ images }) => images))],
    components: sortComponents(components, appKind),
  })
}

/** A CronJob is as well as its latest run. */
function jobRow(root: WorkloadRow, latest: WorkloadRow | undefined, troubleOf: Trouble): AppRow {
  const { desired, rolling, owner, images } = root
  const failed = latest?.failure && (latest === root ? latest.failure : `The last run failed: ${latest.failure}`)
  const failure = desired > 0 && (failed || (latest?.rolling && troubleOf(latest)))
  const health = desired === 0 ? 'stopped' : failure ? 'failing' : rolling ? 'progressing' : 'ok'
  return toAppRow(root, latest ? [latest] : [], { owner, health, note: failure || root.note, images, components: [] })
}

/** Each CronJob, and each Job that nothing owns until it has succeeded. */
function jobRows(rows: WorkloadRow[], troubleOf: Trouble): AppRow[] {
  const jobs = rows.filter((row) => isKind(row, JOB)).sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0))
  const latest = new Map(jobs.map((job) => [job.ownerUids?.[0], job]))
  const lone = jobs.filter((job) => !job.ownerUids && (job.rolling || job.failure || job.desired === 0))
  return [
    ...rows.filter((row) => isKind(row, CRON_JOB)).map((row) => jobRow(row, latest.get(row.uid), troubleOf)),
    ...lone.map((job) => jobRow(job, job, troubleOf)),
  ]
}

/** Leaves out each Deployment whose count is that of another workload, so that no app has two rows. */
function withoutLenders(rows: WorkloadRow[]): WorkloadRow[] {
  const borrowers = new Map(
    rows.flatMap((row) => (row.templateFrom ? [[`${row.namespace}/${row.templateFrom}`, row]] : [])),
  )
  if (borrowers.size === 0) return rows
  return rows.filter(({ kind, namespace, name, desired }) => {
    const borrower = borrowers.get(`${namespace}/${name}`)
    return !borrower || (borrower.kind !== kind && (kind !== 'Deployment' || desired > 0))
  })
}

/** Groups workloads under the operators' resources that own them. Any other workload is an app by itself. */
export function appRows(known: WithOwners, all: WorkloadRow[], troubleOf: Trouble): AppRow[] {
  const rows = withoutLenders(all.filter((row) => !isBatch(row)))
  const kinds = new Map<string, AppKind | undefined>()
  const groups = new Map<string, WorkloadRow[]>()
  for (const row of rows) {
    const key = row.apiVersion + row.kind
    if (!kinds.has(key)) kinds.set(key, findAppKind(known, row))
    if (kinds.get(key)) groups.set(row.uid, [])
  }
  const roots = rows.filter((row) => {
    const owner = !groups.has(row.uid) && row.ownerUids?.find((uid) => groups.has(uid))
    if (owner) groups.get(owner)!.push(row)
    return !owner
  })
  const apps = roots.map((root) =>
    appRow(kinds.get(root.apiVersion + root.kind), root, groups.get(root.uid) ?? [root], troubleOf),
  )
  return [...apps, ...jobRows(all.filter(isBatch), troubleOf)].sort(compareRows)
}
