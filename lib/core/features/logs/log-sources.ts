import { CRON_JOB, JOB } from '@/lib/core/model/workload-kinds'
import { readRuns } from '@/lib/core/features/jobs/runs'
import { ownPods, readApp, WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { createdAt } from '@/lib/core/features/diagnosis/finding'
import { listContainers } from '@/lib/core/features/pods/containers'
import { podTrouble } from '@/lib/core/features/pods/pod-health'
import { parseTime } from '@/lib/core/model/duration'
import { type Facts, required } from '@/lib/core/model/facts'
import { isKind, POD } from '@/lib/core/model/kinds'
import { type KubeObject, type Pod, refOf, type Workload } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, type Target } from '@/lib/core/model/target'

export interface LogSource {
  pod: string
  uid: string
  container: string
  running: boolean
  /** The ids of its present and previous runs, where it has had them. */
  run?: string
  previousRun?: string
  previousEndedAt?: number
}

export function logPath(namespace: string, pod: string): string {
  return `/api/v1/namespaces/${namespace}/pods/${pod}/log`
}

function podMakers(facts: Facts, object: KubeObject): KubeObject[] {
  if (isKind(object, ...WORKLOAD_KINDS, JOB)) return [object]
  if (isKind(object, CRON_JOB)) return required(readRuns(facts, object), `the Jobs in ${object.metadata.namespace}`)
  return readApp(facts, refOf(object)).components.map(({ workload }) => workload)
}

function podsIn(facts: Facts, target: Target): Pod[] {
  const object = readTarget(facts, target)
  if (isKind(object, POD)) return [object as Pod]
  const lists = podMakers(facts, object).map((maker) => ownPods(facts, maker as Workload))
  if (lists.includes(undefined)) {
    const message = `You may not list pods in ${target.namespace}. Ask the cluster’s administrator for access.`
    throw new Problem(403, 'forbidden', message)
  }
  return lists.flatMap((pods) => pods ?? [])
}

/** The containers of an app, a component or a pod. Those most worth reading come first: failing, then newest. */
export function logSources(facts: Facts, target: Target): LogSource[] {
  const ranked = podsIn(facts, target).flatMap((pod) =>
    listContainers(pod).map(({ name, status }) => {
      const finished = status?.state?.terminated?.exitCode === 0 || pod.status?.phase === 'Failed'
      const source: LogSource = {
        pod: pod.metadata.name,
        uid: pod.metadata.uid ?? '',
        container: name,
        running: Boolean(status?.state?.running),
        run: status?.containerID ?? status?.lastState?.terminated?.containerID,
        previousRun: status?.lastState?.terminated?.containerID,
        previousEndedAt: parseTime(status?.lastState?.terminated?.finishedAt),
      }
      return { source, rank: finished ? 2 : podTrouble(pod) ? 0 : 1, createdAt: createdAt(pod) ?? 0 }
    }),
  )
  return ranked.sort((a, b) => a.rank - b.rank || b.createdAt - a.createdAt).map(({ source }) => source)
}
