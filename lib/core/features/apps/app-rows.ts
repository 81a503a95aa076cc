import { refusal } from '@/lib/core/features/diagnosis/workload-causes'
import { findAppKind, type WithOwners } from '@/lib/core/model/owner'
import { compareRows, type Row } from '@/lib/core/model/row'
import { sortComponents } from './app'
import type { AppHealth } from './app-health'
import type { WorkloadRow } from './workload-row'

export interface AppRow extends Row {
  apiVersion: string
  kind: string
  health: AppHealth
  /** What is wrong, or else the image. */
  note?: string
  createdAt?: number
  components: { name: string; desired: number; ready: number }[]
}

/** The least that can be said of a rollout past its deadline. Events may know more. */
export const STUCK = 'The rollout is stuck.'

function describeFailure({ failure }: WorkloadRow): string | undefined {
  return failure && (/timed out progressing/.test(failure) ? STUCK : refusal(failure).headline)
}

/** What is wrong with this workload's pods or Services, if anything. */
type Trouble = (workload: WorkloadRow) => string | undefined

function appRow(known: WithOwners, root: WorkloadRow, workloads: WorkloadRow[], troubleOf: Trouble): AppRow {
  const { uid, apiVersion, kind, namespace, name, createdAt } = root
  const appKind = findAppKind(known, root)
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
  const note = failure || root.image?.split('/').at(-1)
  return {
    uid,
    apiVersion,
    kind,
    namespace,
    name,
    createdAt,
    health,
    note,
    components: sortComponents(components, appKind),
  }
}

/** Groups workloads under the operators' resources that own them. Any other workload is an app by itself. */
export function appRows(known: WithOwners, rows: WorkloadRow[], troubleOf: Trouble): AppRow[] {
  const isResource = new Map<string, boolean>()
  const groups = new Map<string, WorkloadRow[]>()
  for (const row of rows) {
    const key = row.apiVersion + row.kind
    if (!isResource.has(key)) isResource.set(key, Boolean(findAppKind(known, row)))
    if (isResource.get(key)) groups.set(row.uid, [])
  }
  const roots = rows.filter((row) => {
    const owner = !groups.has(row.uid) && row.ownerUids?.find((uid) => groups.has(uid))
    if (owner) groups.get(owner)!.push(row)
    return !owner
  })
  return roots.map((root) => appRow(known, root, groups.get(root.uid) ?? [root], troubleOf)).sort(compareRows)
}
