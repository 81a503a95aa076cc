import { type ChildProcess, fork } from 'node:child_process'
import { closeSync, mkdirSync, openSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { Problem } from '@/lib/core/model/problem'
import { kill } from './control-plane/claim'
import type { Connection } from './kube/api'
import type { Report, Settings } from './protocol'
import type { Pace } from './world'

export interface SandboxOptions {
  /** For the kubeconfig, the logs and the cluster's data, which every start replaces. */
  dir: string
  version?: string
  /** Whether to install the example apps. On by default. */
  seed?: boolean
  pace?: Pace
  /** Files of CRDs, each of which replaces the sandbox's own of the same name. */
  crds?: string[]
  /** Off leaves a bare control plane with the CRDs: no nodes, operators or metrics. */
  standIns?: boolean
  /** Off leaves only etcd and the API server, so that nothing acts on what is stored. */
  controllers?: boolean
  /** Starts a Prometheus there, with a synthetic past of the example apps. */
  prometheusPort?: number
  onProgress?: (line: string) => void
}

export interface Sandbox extends Connection {
  /** The path of the admin's kubeconfig, whose context is `sandbox`. */
  kubeconfig: string
  stop(): Promise<void>
}

/** Starts a local cluster under a supervisor process, which ends it when this process ends, however that happens. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const {
    version = SANDBOX_VERSIONS[0],
    seed = true,
    pace = 'real',
    crds = [],
    standIns = true,
    controllers = true,
  } = options
  if (!SANDBOX_VERSIONS.some((known) => known === version)) {
    const message = `The sandbox has no Kubernetes ${version}. Choose one of ${SANDBOX_VERSIONS.join(', ')}.`
    throw new Problem(400, 'sandbox-version', message)
  }
  mkdirSync(options.dir, { recursive: true, mode: 0o700 })
  const dir = realpathSync(options.dir)
  const supervisor = forkSupervisor(dir)
  const ended = new Promise<void>((done) => supervisor.on('exit', () => done()).on('error', () => done()))
  // Should the supervisor itself be killed, its process group still holds the control plane.
  supervisor.on('exit', () => kill(-supervisor.pid!))

  async function stop(): Promise<void> {
    if (supervisor.connected) supervisor.disconnect()
    await ended
  }

  const ready = new Promise<Connection>((succeed, fail) => {
    supervisor.on('message', (report: Report) => {
      if ('ready' in report) return succeed(report.ready)
      if ('progress' in report) return options.onProgress?.(report.progress)
      fail(new Problem(report.failed.status, report.failed.code, report.failed.message))
    })
    const message = `The sandbox stopped while it was starting. See ${join(dir, 'supervisor.log')}.`
    void ended.then(() => fail(new Problem(503, 'sandbox-failed', message)))
  })
  supervisor.send({
    dir,
    version,
    seed,
    pace,
    standIns,
    controllers,
    prometheusPort: options.prometheusPort,
    crds: crds.map((file) => resolve(file)),
  } satisfies Settings)
  try {
    return { ...(await ready), kubeconfig: join(dir, 'kubeconfig'), stop }
  } catch (error) {
    await stop()
    throw error
  }
}

function forkSupervisor(dir: string): ChildProcess {
  const here = fileURLToPath(import.meta.url)
  const fromSource = here.endsWith('.ts')
  const entry = join(dirname(here), fromSource ? 'supervisor.ts' : 'supervisor.js')
  const log = openSync(join(dir, 'supervisor.log'), 'a')
  // The argument only marks the process as this folder's.
  const supervisor = fork(entry, [`--dir=${dir}/`], {
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
    execArgv: fromSource ? ['--import', pathToFileURL(createRequire(here).resolve('tsx')).href] : [],
    env: { ...process.env, NODE_OPTIONS: '', TSX_TSCONFIG_PATH: join(dirname(here), '..', 'tsconfig.json') },
  })
  closeSync(log)
  return supervisor
}
