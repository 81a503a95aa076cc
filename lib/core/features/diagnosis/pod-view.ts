import { appIn } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { type FoldedEvent, foldEvents } from '@/lib/core/features/events/fold'
import { type Happening, readEvents } from '@/lib/core/features/events/happening'
import { type Container, listContainers } from '@/lib/core/features/pods/containers'
import { deletePod } from '@/lib/core/features/pods/delete-pod'
import type { Health } from '@/lib/core/features/pods/pod-health'
import { podRow, type PodRow } from '@/lib/core/features/pods/pod-row'
import { readOwnerChain } from '@/lib/core/model/chain'
import { parseTime } from '@/lib/core/model/duration'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { POD } from '@/lib/core/model/kinds'
import { findCondition, type ObjectRef, type Pod, refOf } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { redact } from '@/lib/core/model/redact'
import type { Target } from '@/lib/core/model/target'
import { formatYaml } from '@/lib/core/model/yaml'
import { createdAt, type Finding } from './finding'
import { groupFindings, warningIndex } from './findings'
import { podSymptoms } from './pod-causes'

export interface Milestone {
  title: string
  /** Absent if it has not been reached. */
  at?: number
}

/** The steps of a pod's start, in order, with those still to come. */
export function podTimeline(pod: Pod, events: Happening[]): Milestone[] {
  const reached = (type: string): number | undefined => {
    const condition = findCondition(pod, type)
    return condition?.status === 'True' ? parseTime(condition.lastTransitionTime) : undefined
  }
  const containers = listContainers(pod)
  const main = containers.filter(({ role }) => role === 'main')
  const starts = main.map(({ name, status }) => {
    const { state, lastState } = status ?? {}
    const known = [
      events.findLast(({ reason, container }) => reason === 'Started' && container === name)?.firstAt,
      ...[lastState?.terminated, state?.terminated, state?.running].map((run) => parseTime(run?.startedAt)),
    ]
    return Math.min(...known.map((at) => at || Infinity))
  })
  const started = Math.max(...starts)
  const restarted = main.some(({ status }) => status?.restartCount)
  return [
    { title: 'Created', at: createdAt(pod) },
    { title: 'Scheduled', at: reached('PodScheduled') },
    ...(containers.length > main.length ? [{ title: 'Initialised', at: reached('Initialized') }] : []),
    { title: 'Started', at: Number.isFinite(started) ? started : undefined },
    pod.status?.phase === 'Succeeded'
      ? { title: 'Completed', at: parseTime(findCondition(pod, 'Ready')?.lastTransitionTime) }
      : { title: restarted && reached('Ready') ? 'Ready again' : 'Ready', at: reached('Ready') },
  ]
}

/** In cores or bytes. */
export interface Usage {
  used?: number
  request?: number
  limit?: number
}

export interface ContainerView extends Pick<Container, 'name' | 'role'> {
  image?: string
  state: string
  health: Health
  since?: number
  restarts: number
  lastExit?: { reason: string; code: number; at?: number }
  cpu: Usage
  memory: Usage
}

export interface PodView {
  row: Omit<PodRow, 'labels'>
  app?: ObjectRef
  ip?: string
  qos?: string
  findings: Finding[]
  containers: ContainerView[]
  /** Why there is no usage to show. */
  noUsage?: string
  timeline: Milestone[]
  /** Absent if the caller may not list them. */
  events?: FoldedEvent[]
  yaml: string
  remove: Control
}

interface Samples {
  containers?: { name: string; usage?: Record<string, string> }[]
}

const METRICS = '/apis/metrics.k8s.io/v1beta1'

function usageOf(facts: Facts, pod: Pod): Samples & Pick<PodView, 'noUsage'> {
  if (!listContainers(pod).some(({ status }) => status?.state?.running)) return { noUsage: 'No container is running.' }
  const found = facts.path<Samples>(`${METRICS}/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`)
  const [value, gap] = [ifReadable(found), found.gap]
  if (value) return { containers: value.containers }
  if (gap === 'forbidden') return { noUsage: 'You may not read this pod’s usage.' }
  if (gap === 'unavailable') return { noUsage: 'The metrics API is not answering, so usage is unknown.' }
  return facts.path(METRICS).gap === 'not-served'
    ? { noUsage: 'This cluster has no metrics API, so usage is unknown. Installing metrics-server adds it.' }
    : { noUsage: 'Usage has not been measured yet.' }
}

function stateOf({ role, status }: Container): Pick<ContainerView, 'state' | 'health' | 'since'> {
  const { running, terminated, waiting } = status?.state ?? {}
  if (running) {
    const fine = status?.ready || role === 'init'
    const health = status?.ready ? 'ok' : 'progressing'
    return { state: fine ? 'Running' : 'Running, not ready', health, since: parseTime(running.startedAt) }
  }
  if (terminated) {
    const { reason = 'Ended', exitCode, finishedAt } = terminated
    const state = exitCode ? `${reason}, exit code ${exitCode}` : reason
    return { state, health: exitCode ? 'failing' : 'done', since: parseTime(finishedAt) }
  }
  const state = waiting?.reason ?? 'Waiting'
  return { state, health: /^(Waiting|ContainerCreating|PodInitializing)$/.test(state) ? 'progressing' : 'failing' }
}

function containerView(container: Container, samples: Samples): ContainerView {
  const { name, role, spec, status } = container
  const sample = samples.containers?.find((one) => one.name === name)
  const usage = (resource: string): Usage => ({
    used: parseQuantity(sample?.usage?.[resource]),
    request: parseQuantity(spec.resources?.requests?.[resource]),
    limit: parseQuantity(spec.resources?.limits?.[resource]),
  })
  const last = status?.lastState?.terminated
  return {
    name,
    role,
    image: spec.image,
    ...stateOf(container),
    restarts: status?.restartCount ?? 0,
    lastExit: last && { reason: last.reason ?? 'Ended', code: last.exitCode, at: parseTime(last.finishedAt) },
    cpu: usage('cpu'),
    memory: usage('memory'),
  }
}

export function podView(facts: Facts, { namespace, name }: Target): PodView {
  const pod = required(facts.get(POD, namespace, name), `Pod ${name} in ${namespace}`)
  const events = ifReadable(readEvents(facts, namespace, `involvedObject.uid=${pod.metadata.uid}`))
  const ownWarnings = warningIndex(events ?? [])
  const warningsOf: typeof ownWarnings = (kind, other) =>
    kind === 'Pod'
      ? ownWarnings(kind, other)
      : warningIndex(ifReadable(readEvents(facts, namespace, `involvedObject.name=${other}`)) ?? [])(kind, other)
  const sightings = podSymptoms({ facts, pod, warningsOf }).map((symptom) => ({ symptom }))
  const samples = usageOf(facts, pod)
  const { root } = appIn(facts, readOwnerChain(facts, pod))
  const { labels, ...row } = podRow(pod)
  const { managedFields, ...metadata } = pod.metadata
  return {
    row,
    app: root === pod ? undefined : refOf(root),
    ip: pod.status?.podIP,
    qos: pod.status?.qosClass,
    findings: groupFindings(facts, namespace, sightings),
    containers: listContainers(pod).map((container) => containerView(container, samples)),
    noUsage: samples.noUsage,
    timeline: podTimeline(pod, events ?? []),
    events: events && foldEvents(events),
    yaml: formatYaml(redact(pod.kind, { ...pod, metadata })),
    remove: planControl(facts, () => deletePod.plan({ type: 'delete-pod', target: refOf(pod) }, facts)),
  }
}
