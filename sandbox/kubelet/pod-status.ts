import type { V1Container, V1ContainerStatus, V1PodStatus } from '@kubernetes/client-node'
import { type Condition, findCondition, type Pod, type Wire } from '@/lib/core/model/objects'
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

export function statusOf(pod: Pod, state: PodState): PodStatus {
  const { containers, startTime, podIP, end } = state
  const main = containers.filter(({ role }) => role === 'main')
  const init = containers.filter(({ role }) => role !== 'main')
  return {
    phase: main.every(hasRun) ? 'Running' : 'Pending',
    ...end,
    conditions: conditionsOf(pod, state),
    startTime,
    hostIP: hostIpOf(pod.spec!.nodeName!),
    ...(podIP && { podIP, podIPs: [{ ip: podIP }] }),
    ...(init.length > 0 && { initContainerStatuses: init.map(withStarted) }),
    containerStatuses: main.map(withStarted),
    ephemeralContainerStatuses: pod.spec!.ephemeralContainers?.map((spec) => ephemeralStatus(pod, spec)),
  }
}

function ephemeralStatus(pod: Pod, { name, image = '' }: Pick<ContainerSpec, 'name' | 'image'>): ContainerStatus {
  const state = image.endsWith(':missing')
    ? { waiting: { reason: 'ErrImagePull' } }
    : { running: { startedAt: timestamp() } }
  const known = pod.status?.ephemeralContainerStatuses?.find((status) => status.name === name)
  return known ?? { name, image, imageID: '', ready: false, restartCount: 0, state }
}

/** The readiness gates whose condition nobody has set to true. */
export function closedGates(pod: Pod): string[] {
  const gates = pod.spec!.readinessGates?.map(({ conditionType }) => conditionType) ?? []
  return gates.filter((gate) => findCondition(pod, gate)?.status !== 'True')
}

type Cause = Pick<Condition, 'reason' | 'message'> | undefined

function conditionsOf(pod: Pod, { containers, end }: PodState): Condition[] {
  const incomplete = containers.filter((one) =>
    one.role === 'init' ? !one.status.ready : one.role === 'sidecar' && !hasRun(one),
  )
  const unready = containers.filter(({ role, status }) => role !== 'init' && !status.ready)
  const notReady =
    end?.phase === 'Succeeded' ? { reason: 'PodCompleted' } : lacking(unready, 'ContainersNotReady', 'unready')
  const [gate] = closedGates(pod)
  const message = `corresponding condition of pod readiness gate "${gate}" does not exist.`
  // A condition is true unless it has a cause not to be.
  const causes: Record<string, Cause> = {
    Initialized: lacking(incomplete, 'ContainersNotInitialized', 'incomplete'),
    Ready: notReady ?? (gate ? { reason: 'ReadinessGatesNotReady', message } : undefined),
    ContainersReady: notReady,
    PodScheduled: undefined,
  }
  const own = Object.entries(causes).map(([type, cause]) => {
    const status = cause ? 'False' : 'True'
    const before = findCondition(pod, type)
    return {
      type,
      status,
      lastTransitionTime: before?.status === status ? before.lastTransitionTime : timestamp(),
      ...cause,
    }
  })
  return [...(pod.status?.conditions?.filter(({ type }) => !(type in causes)) ?? []), ...own]
}

function lacking(containers: Container[], reason: string, what: string): Cause {
  const names = containers.map(({ spec }) => spec.name).join(' ')
  return names ? { reason, message: `containers with ${what} status: [${names}]` } : undefined
}

function hasRun({ status }: Container): boolean {
  return Boolean(status.containerID)
}

function withStarted({ status }: Container): ContainerStatus {
  return { ...status, started: Boolean(status.state?.running) }
}
