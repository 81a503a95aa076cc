import { dequal } from 'dequal'
import type { WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { Pod } from '@/lib/core/model/objects'
import { workloadOf } from '@/sandbox/dial-board'
import { ignoring } from '@/sandbox/kube/api'
import { type Recorder, recorder } from '@/sandbox/kube/events'
import { keyOf } from '@/sandbox/kube/mirror'
import { type Enqueue, workQueue } from '@/sandbox/kube/queue'
import { paced, type World } from '@/sandbox/world'
import { ContainerRun, terminate } from './container-run'
import { closedGates, initialState, type PodState, statusOf } from './pod-status'
import { mountFailure } from './references'

const EVICTION = 'The node was low on resource: memory. Threshold quantity: 100Mi, available: 61204Ki.'
const STOPPED = new Error('The pod has stopped.')

/** The life of one pod on a stand-in node. */
export class PodRun {
  readonly state: PodState
  readonly record: Recorder
  /** When the `log-flood` dial was turned on, while it is. */
  floodSince?: number
  private readonly sleepers = new Set<() => void>()
  private readonly forgotten = new AbortController()
  private readonly write: Enqueue
  private stopped = false
  private deleting = false
  private gone = false

  constructor(
    readonly world: World,
    public pod: Pod,
    private readonly ip: string,
  ) {
    this.state = initialState(pod)
    this.record = recorder(world.api, pod, { component: 'kubelet', host: pod.spec!.nodeName })
    this.write = workQueue(this.forgotten.signal, () => this.sync())
    this.stopped = ['Succeeded', 'Failed'].includes(pod.status?.phase ?? '')
    if (this.stopped) this.state.end = { phase: pod.status!.phase }
    else this.spawn(this.live())
  }

  get dials(): WorkloadDials {
    return this.world.dials.of(workloadOf(this.pod))
  }

  update(pod: Pod): void {
    const before = this.pod
    this.pod = pod
    if (!this.stopped && !dequal(closedGates(pod), closedGates(before))) this.publish()
    if (!this.stopped && !dequal(pod.spec!.ephemeralContainers, before.spec!.ephemeralContainers)) this.publish()
    if (pod.metadata.deletionTimestamp && !this.deleting) this.shutDown()
  }

  /** Has the containers look at the dials again. */
  wake(): void {
    this.floodSince = this.dials.fault === 'log-flood' ? (this.floodSince ?? Date.now()) : undefined
    for (const sleeper of [...this.sleepers]) sleeper()
  }

  abandon(): void {
    this.forgotten.abort()
    this.halt()
  }

  publish(): void {
    this.write(keyOf(this.pod))
  }

  /** Waits for `ms` at the real pace, or until `done` holds after a turn of the dials. Throws if the pod stops. */
  async wait(ms: number, done: () => boolean = () => false): Promise<void> {
    if (!this.stopped && !done()) {
      await new Promise<void>((resolve) => {
        const finish = (): void => {
          clearTimeout(timer)
          this.sleepers.delete(sleeper)
          resolve()
        }
        const sleeper = (): void => void ((this.stopped || done()) && finish())
        const timer = Number.isFinite(ms) ? setTimeout(finish, paced(this.world, ms)) : undefined
        this.sleepers.add(sleeper)
      })
    }
    this.checkAlive()
  }

  checkAlive(): void {
    if (this.stopped) throw STOPPED
  }

  /** Fails the pod as a node under memory pressure would. */
  evict(): void {
    this.record({ type: 'Warning', reason: 'Evicted', message: EVICTION })
    this.end({ phase: 'Failed', reason: 'Evicted', message: EVICTION }, 137)
  }

  private async live(): Promise<void> {
    this.wake()
    this.publish()
    await this.wait(400 + Math.random() * 500)
    for (let failure; (failure = await mountFailure(this.world.api, this.pod)); await this.wait(8000)) {
      this.record({ type: 'Warning', reason: 'FailedMount', message: failure })
    }
    this.state.podIP = this.ip
    const main: Promise<boolean>[] = []
    for (const container of this.state.containers) {
      const run = new ContainerRun(this, container)
      if (container.role === 'main') main.push(run.toEnd())
      else if (container.role === 'sidecar') await new Promise<void>((started) => this.spawn(run.toEnd(started)))
      else if (!(await run.toEnd())) return this.end({ phase: 'Failed' })
    }
    this.end({ phase: (await Promise.all(main)).every(Boolean) ? 'Succeeded' : 'Failed' })
  }

  private end(end: PodState['end'], exitCode = 0): void {
    this.halt()
    for (const { status } of this.state.containers) if (status.state?.running) terminate(status, exitCode)
    this.state.end = end
    this.publish()
  }

  private shutDown(): void {
    this.deleting = true
    this.halt()
    const running = this.state.containers.filter(({ status }) => status.state?.running)
    for (const container of running) {
      new ContainerRun(this, container).note('Normal', 'Killing', `Stopping container ${container.spec.name}`)
    }
    const grace = Math.min(running.length > 0 ? 1800 : 300, (this.pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000)
    setTimeout(
      () => {
        this.gone = true
        this.publish()
      },
      paced(this.world, grace),
    )
  }

  private halt(): void {
    this.stopped = true
    this.wake()
  }

  private spawn(work: Promise<unknown>): void {
    work.catch((error: unknown) => error === STOPPED || this.world.signal.aborted || console.error(error))
  }

  /** The uid keeps a late write off a StatefulSet's next pod of the same name. */
  private async sync(): Promise<void> {
    const { api } = this.world
    const { uid } = this.pod.metadata
    const written = this.gone
      ? api.delete(this.pod, { gracePeriodSeconds: 0, preconditions: { uid } })
      : api.patch(this.pod, { metadata: { uid }, status: statusOf(this.pod, this.state) }, { subresource: 'status' })
    await written.catch(ignoring(404, 409))
  }
}

/** The pods that the kubelet runs, by uid. */
export type Runs = ReadonlyMap<string, PodRun>
