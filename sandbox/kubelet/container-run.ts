import { createHash, randomBytes } from 'node:crypto'
import type { WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { Pod } from '@/lib/core/model/objects'
import { type Happening, type Recorder, timestamp } from '@/sandbox/kube/events'
import type { World } from '@/sandbox/world'
import type { Container, ContainerStatus, PodState } from './pod-status'
import { environmentFailure } from './references'

type Fault = WorkloadDials['fault']

interface Exit {
  code: number
  reason?: string
}

const EXITS: Partial<Record<NonNullable<Fault>, Exit>> = {
  'crash-loop': { code: 1 },
  'out-of-memory': { code: 137, reason: 'OOMKilled' },
}

export function terminate(status: ContainerStatus, exitCode: number, reason?: string): void {
  const { containerID, state } = status
  const times = { startedAt: state?.running?.startedAt, finishedAt: timestamp() }
  status.ready = false
  status.state = {
    terminated: { exitCode, reason: reason ?? (exitCode ? 'Error' : 'Completed'), containerID, ...times },
  }
}

/** What a container needs of its pod's run. */
interface Host {
  readonly world: World
  readonly pod: Pod
  readonly state: PodState
  readonly dials: WorkloadDials
  readonly record: Recorder
  publish(): void
  checkAlive(): void
  wait(ms: number, until?: () => boolean): Promise<unknown>
}

/** One container's starts and ends, with the states and events that a kubelet gives them. */
export class ContainerRun {
  constructor(
    private readonly run: Host,
    private readonly container: Container,
  ) {}

  /** Restarts as the pod's policy says. Resolves to whether the container succeeded, if it ever ends for good. */
  async toEnd(onStart?: () => void): Promise<boolean> {
    const { status, role } = this.container
    await this.pull()
    await this.configure()
    for (let failures = 0; ; failures++) {
      this.start()
      onStart?.()
      const { code, reason } = await this.work()
      terminate(status, code, reason)
      if (code === 0 && role === 'init') status.ready = true
      this.run.publish()
      if (code === 0 || this.run.pod.spec!.restartPolicy === 'Never') return code === 0
      await this.backOff(failures)
      status.restartCount++
    }
  }

  note(type: Happening['type'], reason: string, message: string): void {
    const { role, spec } = this.container
    const fieldPath = `spec.${role === 'main' ? 'containers' : 'initContainers'}{${spec.name}}`
    this.run.record({ type, reason, message, fieldPath })
  }

  /** Faults strike a pod's first container. */
  private get fault(): Fault {
    return this.run.state.containers.find(({ role }) => role === 'main') === this.container
      ? this.run.dials.fault
      : undefined
  }

  private waitAs(reason: string, message: string): void {
    this.container.status.state = { waiting: { reason, message } }
    this.run.publish()
  }

  private async pull(): Promise<void> {
    const { image } = this.container.spec
    for (let failures = 0; image?.endsWith(':missing'); failures++) {
      const cause = `rpc error: code = NotFound desc = failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${image}: not found`
      this.note('Normal', 'Pulling', `Pulling image "${image}"`)
      this.note('Warning', 'Failed', `Failed to pull image "${image}": ${cause}`)
      this.waitAs('ErrImagePull', cause)
      await this.run.wait(2500)
      this.note('Normal', 'BackOff', `Back-off pulling image "${image}"`)
      this.waitAs('ImagePullBackOff', `Back-off pulling image "${image}"`)
      await this.run.wait(backOffSeconds(failures) * 1000)
    }
    await this.run.wait(this.container.role === 'main' ? 600 : 100)
    this.note('Normal', 'Pulled', `Container image "${image}" already present on machine`)
  }

  private async configure(): Promise<void> {
    for (;;) {
      const failure = await environmentFailure(this.run.world.api, this.run.pod, this.container.spec)
      this.run.checkAlive()
      if (!failure) return
      this.note('Warning', 'Failed', `Error: ${failure}`)
      this.waitAs('CreateContainerConfigError', failure)
      await this.run.wait(8000)
    }
  }

  private start(): void {
    const { status, spec } = this.container
    status.containerID = `containerd://${randomBytes(32).toString('hex')}`
    status.imageID = `${spec.image!.replace(/[:@][^/]*$/, '')}@sha256:${createHash('sha256').update(spec.image!).digest('hex')}`
    status.state = { running: { startedAt: timestamp() } }
    // Events are most of what a pod costs, so the fast pace leaves this one out.
    if (this.run.world.pace === 'real') this.note('Normal', 'Created', `Created container: ${spec.name}`)
    this.note('Normal', 'Started', `Started container ${spec.name}`)
    // With nothing to wait for, a container is ready as it starts.
    this.setReady(this.container.role !== 'init' && !spec.readinessProbe && !this.fault)
  }

  private setReady(ready: boolean): void {
    this.container.status.ready = ready
    this.run.publish()
  }

  private async work(): Promise<Exit> {
    const { role, spec, status } = this.container
    const finite = role === 'init' || (role === 'main' && this.run.pod.spec!.restartPolicy !== 'Always')
    if (!status.ready || finite) await this.run.wait(role === 'main' && finite ? 3000 : 700)
    for (;;) {
      const { fault } = this
      const exit = fault && EXITS[fault]
      if (exit || finite) return exit ?? { code: 0 }
      const failing = fault === 'failing-probe'
      if (status.ready === failing) this.setReady(!failing)
      if (failing) this.note('Warning', 'Unhealthy', probeFailure(spec.readinessProbe))
      await this.run.wait(failing ? 10_000 : Infinity, () => this.fault !== fault)
    }
  }

  private async backOff(failures: number): Promise<void> {
    const { status, spec } = this.container
    const { name, namespace, uid } = this.run.pod.metadata
    const { fault } = this
    await this.run.wait(1000)
    status.lastState = status.state
    if (failures === 0) return
    const seconds = backOffSeconds(failures - 1)
    const period = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`
    const pod = `${name}_${namespace}(${uid})`
    this.note('Warning', 'BackOff', `Back-off restarting failed container ${spec.name} in pod ${pod}`)
    this.waitAs('CrashLoopBackOff', `back-off ${period} restarting failed container=${spec.name} pod=${pod}`)
    await this.run.wait(seconds * 1000, () => this.fault !== fault)
  }
}

function backOffSeconds(failures: number): number {
  return Math.min(10 * 2 ** failures, 300)
}

function probeFailure(probe: Container['spec']['readinessProbe']): string {
  const cause = probe?.tcpSocket ? 'connect: connection refused' : 'HTTP probe failed with statuscode: 503'
  return `Readiness probe failed: ${cause}`
}
