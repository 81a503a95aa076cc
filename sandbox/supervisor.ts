// The entry of the sandbox's own process. It lives exactly as long as its channel to the process that started it.
import { mkdirSync, rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { errorMessage, toProblemData } from '@/lib/core/model/problem'
import { locateBinaries } from './binaries/locate'
import { Cluster, type Site } from './cluster'
import { claim, release } from './control-plane/claim'
import { writeCredentials, writeKubeconfig } from './control-plane/credentials'
import { loopback } from './control-plane/flags'
import { freePorts } from './control-plane/ports'
import type { Report, Settings } from './protocol'

const DATA = 'cluster-data'

let claimed: string | undefined
let cluster: Cluster | undefined
let ready = false

function report(message: Report): Promise<unknown> {
  return new Promise((sent) => process.send!(message, undefined, undefined, sent))
}

function progress(line: string): void {
  void report({ progress: line })
}

async function shutDown(): Promise<void> {
  await cluster?.stop()
  if (claimed) {
    for (const name of [DATA, 'kubeconfig']) rmSync(join(claimed, name), { recursive: true, force: true })
    release(claimed)
  }
  process.exit()
}

async function fail(error: unknown): Promise<void> {
  console.error(error)
  await report(ready ? { progress: errorMessage(error) } : { failed: toProblemData(error) })
  await shutDown()
}

async function prepare(settings: Settings): Promise<Site> {
  const folder = join(settings.dir, DATA)
  truncateSync(join(settings.dir, 'supervisor.log'))
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { mode: 0o700 })
  const { cert, key, token } = await writeCredentials(folder)
  const [port] = await freePorts(1)
  const connection = { server: loopback(port!), ca: cert, token }
  const kubeconfig = join(settings.dir, 'kubeconfig')
  await writeKubeconfig(kubeconfig, connection)
  return { settings, folder, kubeconfig, connection, tls: { cert, key }, progress, onFailure: fail }
}

async function supervise(settings: Settings): Promise<void> {
  await claim(settings.dir)
  claimed = settings.dir
  let { version } = settings
  let binaries = await locateBinaries(version, progress)
  const site = await prepare(settings)
  for (;;) {
    cluster = new Cluster(site, version)
    await cluster.start(binaries)
    if (!ready) await report({ ready: site.connection })
    ready = true
    ;({ version, binaries } = await cluster.nextVersion())
    await cluster.stop()
  }
}

for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, shutDown)
process.on('uncaughtException', fail)
process.once('message', (settings: Settings) => void supervise(settings).catch(fail))
if (!process.connected) process.exit()
