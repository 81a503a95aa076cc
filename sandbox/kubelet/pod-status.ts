import type { V1Container, V1ContainerStatus, V1PodStatus } from '@kubernetes/client-node'
import type { Pod, Wire } from '@/lib/core/kube/objects'
import { timestamp } from '@/sandbox/kube/events'
import { hostIpOf } from './nodes'

export type ContainerSpec = Wire<V1Container>
export type ContainerStatus = Wire<V1ContainerStatus>
export type PodStatus = Wire<V1PodStatus>

export interface Container {
  role: 'init' | 'sidecar' | 'main'
  spec: ContainerSpec
  status: ContainerStatus
}

/** What the kubelet knows of a pod, from which its status follows. */
export interface PodState {
  containers: Container[]
  startTime: string
  podIP?: string
  /** Set when the pod has ended for good. */
  end?: Pick<PodStatus, 'phase' | 'reason' | 'message'>
}

export function initialState({ spec }: Pod): PodState {
  const { initContainers = [], containers } = spec!
  const waiting = { reason: initContainers.length > 0 ? 'PodInitializing' : 'ContainerCreating' }
  const container = (role: Container['role'], one: ContainerSpec): Container => ({
    role,
    spec: one,
    status: { name: one.name, image: one.image!, imageID: '', ready: false, restartCount: 0, state: { waiting } },
  })
  return {
    startTime: timestamp(),
    containers: [
      ...initContainers.map((one) => container(one.restartPolicy === 'Always' ? 'sidecar' : 'init', one)),
      ...containers.map((one) => container('main', one)),
    ],
  }
}

export function statusOf(pod: Pod, { containers, startTime, podIP, end }: PodState): PodStatus {
  const main = containers.filter(({ role }) => role === 'main')
  const init = containers.filter(({ role }) => role !== 'main')
  const hasRun = ({ status }: Container): boolean => Boolean(status.containerID)
  const incomplete = init.filter((one) => (one.role === 'init' ? !one.status.ready : !hasRun(one)))
  const unready = containers.filter(({ role, status }) => role !== 'init' && !status.ready)

  function condition(
    type: string,
    lacking: Container[],
    reason: string,
    what: string,
  ): Wire<V1PodStatus>['conditions'] {
    const status = lacking.length === 0 ? 'True' : 'False'
    const before = pod.status?.conditions?.find((one) => one.type === type && one.status === status)
    const message = `containers with ${what} status: [${lacking.map(({ spec }) => spec.name).join(' ')}]`
    const cause = end?.phase === 'Succeeded' ? { reason: 'PodCompleted' } : lacking.length > 0 && { reason, message }
    return [{ type, status, lastTransitionTime: before?.lastTransitionTime ?? timestamp(), ...cause }]
  }

  const own = [
    condition('Initialized', incomplete, 'ContainersNotInitialized', 'incomplete'),
    condition('Ready', unready, 'ContainersNotReady', 'unready'),
    condition('ContainersReady', unready, 'ContainersNotReady', 'unready'),
    condition('PodScheduled', [], '', ''),
  ].flatMap((one) => one ?? [])
  const others = pod.status?.conditions?.filter(({ type }) => !own.some((one) => one.type === type)) ?? []
  return {
    phase: main.every(hasRun) ? 'Running' : 'Pending',
    ...end,
    conditions: [...others, ...own],
    startTime,
    hostIP: hostIpOf(pod.spec!.nodeName!),
    ...(podIP && { podIP, podIPs: [{ ip: podIP }] }),
    ...(init.length > 0 && { initContainerStatuses: init.map(withStarted) }),
    containerStatuses: main.map(withStarted),
  }
}

function withStarted({ status }: Container): ContainerStatus {
  return { ...status, started: Boolean(status.state?.running) }
}
