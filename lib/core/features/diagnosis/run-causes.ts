import type { V1ContainerStateTerminated, V1Probe } from '@kubernetes/client-node'
import { parseTime } from '@/lib/core/model/duration'
import { findCondition, type Wire } from '@/lib/core/model/objects'
import { counted } from '@/lib/core/model/words'
import { createdAt, RECENT_MS, type Symptom } from './finding'
import type { Container } from '@/lib/core/features/pods/containers'
import { type PodScene, podWarnings } from './start-causes'

// Why a container that has started does not stay up, or is not ready.

type Exit = Wire<V1ContainerStateTerminated>

const EXIT_ADVICE: Record<number, string> = {
  0: 'Its command ends, but must keep running. Check the command and its arguments, or run it as a Job.',
  126: 'Its command is not executable. Check the file’s mode, and the user that it runs as.',
  127: 'Its command was not found. Check the command against the image.',
  128: 'The runtime could not start it. Check the command and the volume mounts.',
  137: 'Something killed it. Check the node for memory pressure, and the liveness probe.',
  139: 'It had a segmentation fault. Check that the image suits the node, or return to one that worked.',
}

/** How a process ends when the kubelet stops it. */
const STOP_CODES = [0, 2, 137, 143]
/** The kubelet holds back an event that repeats, for up to this long. */
const EVENT_LAG_MS = 5 * 60_000
/** Probes are expected to fail while a program starts. */
const WARM_UP_MS = 60_000

function describeProbe(probe: Wire<V1Probe> | undefined): string | undefined {
  if (!probe) return undefined
  const { httpGet, tcpSocket, grpc, periodSeconds = 10, timeoutSeconds = 1 } = probe
  const port = (httpGet ?? tcpSocket ?? grpc)?.port
  const act = httpGet
    ? `gets ${httpGet.path ?? '/'} on port ${port}`
    : port
      ? `connects to port ${port}`
      : 'runs a command'
  return `The probe ${act} every ${periodSeconds} s, and waits ${timeoutSeconds} s.`
}

function causeOfExit(scene: PodScene, { name, spec }: Container, exit: Exit, past: boolean): Symptom {
  const { exitCode, reason, message, finishedAt } = exit
  if (reason === 'OOMKilled') {
    const limit = spec.resources?.limits?.memory
    return {
      cause: 'out-of-memory',
      headline: `Container ${name} ran out of memory${limit ? ` at its limit of ${limit}` : ': it has no limit, and the node had none left'}.`,
      evidence: [],
      variant: limit,
      next: limit
        ? 'Raise the memory limit, or find what makes it use more.'
        : 'Request the memory that it needs, so that it gets a node with room.',
    }
  }
  const probed = podWarnings(scene).find(
    (event) =>
      event.container === name &&
      /^(Liveness|Startup) probe failed/.test(event.message) &&
      event.lastAt >= (parseTime(finishedAt) ?? 0) - EVENT_LAG_MS,
  )
  if (probed && STOP_CODES.includes(exitCode)) {
    const kind = probed.message.startsWith('Liveness') ? 'liveness' : 'startup'
    return {
      cause: 'failing-probe',
      headline: `Container ${name} ${past ? 'was restarted because it failed' : 'is restarted because it fails'} its ${kind} probe.`,
      evidence: [probed.message, describeProbe(spec[`${kind}Probe`])],
      next: 'Check the probe’s path and port. If the program is only slow, give the probe more time.',
    }
  }
  const once = past || scene.pod.spec?.restartPolicy === 'Never'
  return {
    cause: 'crash-loop',
    headline: `Container ${name} ${once ? 'exited' : exitCode === 0 ? 'keeps exiting' : 'keeps crashing'} with exit code ${exitCode}.`,
    evidence: [message],
    variant: exitCode,
    next: EXIT_ADVICE[exitCode] ?? 'Fix what its last log lines report, or return to a version that worked.',
  }
}

/** The same all the way round a crash loop: running, terminated and backing off. */
function exited(scene: PodScene, container: Container): Symptom | undefined {
  const { facts, pod } = scene
  const { name, role, status } = container
  const exit = status?.state?.terminated ?? status?.lastState?.terminated
  if (!status || !exit) return undefined
  const mayEnd = role === 'init' || (pod.spec?.restartPolicy ?? 'Always') !== 'Always'
  if (exit.exitCode === 0 && mayEnd) return undefined
  const endedAt = parseTime(exit.finishedAt) ?? 0
  const running = Boolean(status.state?.running)
  if (running && facts.now - endedAt > RECENT_MS) return undefined
  const past = running && status.ready
  const symptom = causeOfExit(scene, container, exit, past)
  const backOff = podWarnings(scene).findLast((event) => event.container === name && event.reason === 'BackOff')
  const restarts = status.restartCount > 0 ? ` It has restarted ${counted(status.restartCount, 'time')}.` : ''
  return {
    ...symptom,
    evidence: [
      ...symptom.evidence,
      `Its last run ended as ${exit.reason ?? 'Error'}, with code ${exit.exitCode}.${restarts}`,
    ],
    since: status.restartCount <= 1 ? endedAt : (backOff?.firstAt ?? createdAt(pod)),
    endedAt: past ? endedAt : undefined,
    run: { pod: pod.metadata.name, container: name, previous: !status.state?.terminated },
  }
}

function unready(scene: PodScene, { name, role, spec, status }: Container): Symptom | undefined {
  const startedAt = parseTime(status?.state?.running?.startedAt)
  if (role === 'init' || startedAt === undefined || status?.ready) return undefined
  const kind = status?.started === false && spec.startupProbe ? 'startup' : 'readiness'
  const probe = spec[`${kind}Probe`]
  const failure = podWarnings(scene).find(
    ({ container, message, lastAt }) =>
      container === name && message.toLowerCase().startsWith(`${kind} probe`) && lastAt >= startedAt,
  )
  const since = parseTime(findCondition(scene.pod, 'ContainersReady')?.lastTransitionTime)
  const wasReady = since !== undefined && since > startedAt
  const { initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 } = probe ?? {}
  const allowed = 1000 * (initialDelaySeconds + (kind === 'startup' ? periodSeconds * failureThreshold : 0))
  const dueAt = startedAt + allowed + WARM_UP_MS
  const overdue = scene.facts.now > dueAt
  const persistent = failure && (wasReady || failure.count > failureThreshold)
  if (!persistent && !(overdue && (probe ?? failure))) return undefined
  return {
    cause: 'failing-probe',
    headline: `Container ${name} fails its ${kind} probe, so it gets no traffic.`,
    evidence: [failure?.message, describeProbe(probe)],
    next: 'Check the probe’s path and port, and look in the log for what the program is waiting on.',
    since,
    dueAt,
    run: { pod: scene.pod.metadata.name, container: name, previous: false },
  }
}

export function runSymptom(scene: PodScene, container: Container): Symptom | undefined {
  return unready(scene, container) ?? exited(scene, container)
}
