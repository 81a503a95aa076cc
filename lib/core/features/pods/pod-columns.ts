import type { V1ContainerStateTerminated, V1ContainerStatus } from '@kubernetes/client-node'
import { formatAge, parseTime } from '@/lib/core/model/duration'
import { findCondition, type Pod, type Wire } from '@/lib/core/model/objects'

type ContainerStatus = Wire<V1ContainerStatus>

export interface PodColumns {
  ready: number
  total: number
  status: string
  restarts: number
  restartedAt?: number
}

function word({ reason, signal, exitCode }: Wire<V1ContainerStateTerminated>): string {
  return reason || (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`)
}

function isTrue(pod: Pod, type: string): boolean {
  return findCondition(pod, type)?.status === 'True'
}

/** Walks the init containers up to the first that holds the pod back. */
function walkInit(pod: Pod, sidecars: string[]): { reached: ContainerStatus[]; ready: number; stuck?: string } {
  const reached: ContainerStatus[] = []
  let ready = 0
  for (const [index, container] of (pod.status?.initContainerStatuses ?? []).entries()) {
    reached.push(container)
    const { terminated, waiting } = container.state ?? {}
    if (terminated?.exitCode === 0) continue
    if (sidecars.includes(container.name) && container.started) {
      if (container.ready) ready++
      continue
    }
    const reason = terminated ? word(terminated) : waiting?.reason !== 'PodInitializing' && waiting?.reason
    return { reached, ready, stuck: `Init:${reason || `${index}/${pod.spec?.initContainers?.length ?? 0}`}` }
  }
  return { reached, ready }
}

/** READY, STATUS and RESTARTS by the rules of the API server's own table, as of Kubernetes 1.34. */
export function podColumns(pod: Pod): PodColumns {
  const { phase = '', reason, containerStatuses = [] } = pod.status ?? {}
  const sidecars = (pod.spec?.initContainers ?? []).filter((c) => c.restartPolicy === 'Always').map((c) => c.name)
  const init = walkInit(pod, sidecars)
  const gated = findCondition(pod, 'PodScheduled')?.reason === 'SchedulingGated'
  let status = init.stuck ?? (gated ? 'SchedulingGated' : reason || phase)
  let { ready, reached: counted } = init

  if (!init.stuck || isTrue(pod, 'Initialized')) {
    counted = [...init.reached.filter(({ name }) => sidecars.includes(name)), ...containerStatuses]
    const running = containerStatuses.filter((container) => container.ready && container.state?.running).length
    ready += running
    const first = containerStatuses.find(({ state }) => state?.waiting?.reason || state?.terminated)?.state
    if (first) status = first.waiting?.reason || word(first.terminated!)
    if (status === 'Completed' && running > 0) status = isTrue(pod, 'Ready') ? 'Running' : 'NotReady'
  }

  if (pod.metadata.deletionTimestamp) {
    if (reason === 'NodeLost') status = 'Unknown'
    else if (phase !== 'Succeeded' && phase !== 'Failed') status = 'Terminating'
  }

  const restarts = counted.reduce((sum, container) => sum + container.restartCount, 0)
  const latest = Math.max(0, ...counted.map(({ lastState }) => parseTime(lastState?.terminated?.finishedAt) ?? 0))
  const total = (pod.spec?.containers.length ?? 0) + sidecars.length
  return { ready, total, status, restarts, restartedAt: restarts > 0 && latest > 0 ? latest : undefined }
}

export function formatRestarts({ restarts, restartedAt }: PodColumns, now: number): string {
  return restartedAt === undefined ? String(restarts) : `${restarts} (${formatAge(restartedAt, now)} ago)`
}
