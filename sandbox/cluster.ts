import { setMaxListeners } from 'node:events'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { DIALS_CONFIG_MAP, SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import type { Problem } from '@/lib/core/model/problem'
import type { Progress } from '@/lib/engine/programs/install'
import type { Binaries } from './binaries/locate'
import { record } from './control-plane/claim'
import { freePorts } from './control-plane/ports'
import { Programs } from './control-plane/programs'
import { installCrds } from './crds/install'
import { DialBoard } from './dial-board'
import { Api, type Connection } from './kube/api'
import { CONFIG_MAP, NAMESPACE, SERVICE_ACCOUNT } from './kube/types'
import { feedPrometheus } from './prometheus/feed'
import { type PrometheusServer, startPrometheus } from './prometheus/server'
import type { Settings } from './protocol'
import { seed } from './seed/seed'
import { startStandIns } from './stand-ins'
import { until } from './until'
import { nextVersion, type Release } from './version-dial'
import type { World } from './world'

/** What stays the same when the version dial replaces the cluster. */
export interface Site {
  settings: Settings
  folder: string
  kubeconfig: string
  connection: Connection
  tls: World['tls']
  progress: Progress
  onFailure: (problem: Problem) => void
}

/** One control plane with its stand-ins, from empty data to its end. */
export class Cluster {
  private readonly life = new AbortController()
  private readonly world: World
  private programs?: Programs
  private prometheus?: PrometheusServer

  constructor(
    private readonly site: Site,
    version: string,
  ) {
    const base = { api: new Api(site.connection), signal: this.life.signal }
    setMaxListeners(0, base.signal)
    this.world = { ...base, version, pace: site.settings.pace, tls: site.tls, dials: new DialBoard(base) }
  }

  async start(binaries: Binaries): Promise<void> {
    const { settings, folder, kubeconfig, connection, progress, onFailure } = this.site
    const { api, signal, version } = this.world
    progress(`Starting Kubernetes ${version}`)
    await rm(join(folder, 'etcd'), { recursive: true, force: true })
    const [etcd, peer] = await freePorts(2)
    const ports = { api: Number(new URL(connection.server).port), etcd: etcd!, peer: peer! }
    this.programs = new Programs(settings.dir, binaries, { version, folder, kubeconfig, ports }, onFailure)
    this.programs.start('etcd')
    this.programs.start('kube-apiserver')
    await until('the API server', signal, () => api.request('GET', '/readyz'))
    // The controller manager looks for new APIs only every 30 s, so they all come first.
    await installCrds(this.world, settings.crds)
    await api.create({ ...NAMESPACE, metadata: { name: SANDBOX_NAMESPACE } })
    if (settings.standIns) await startStandIns(this.world, folder)
    if (!settings.controllers) return
    this.programs.start('kube-controller-manager')
    this.programs.start('kube-scheduler')
    const account = { ...SERVICE_ACCOUNT, namespace: SANDBOX_NAMESPACE, name: 'default' }
    await until('the controller manager', signal, () => api.find(account))
    if (settings.seed) {
      progress('Installing the example apps')
      await seed(this.world, join(settings.dir, 'git'))
    }
    if (settings.prometheusPort) {
      progress('Starting Prometheus, with two weeks of synthetic history')
      this.prometheus = await startPrometheus(join(settings.dir, 'prometheus'), settings.prometheusPort, progress)
      record(settings.dir, this.prometheus.pid)
      await feedPrometheus(this.world, this.prometheus.url)
    }
    const metadata = { namespace: SANDBOX_NAMESPACE, name: DIALS_CONFIG_MAP }
    await api.create({ ...CONFIG_MAP, metadata, data: { version, running: version } })
  }

  /** Resolves once the version dial names another version, and its programs are at hand. */
  nextVersion(): Promise<Release> {
    return nextVersion(this.world, this.site.progress)
  }

  async stop(): Promise<void> {
    this.life.abort()
    this.world.api.close()
    await Promise.all([this.programs?.stop(), this.prometheus?.stop()])
  }
}
