import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Api } from '@/sandbox/kube/api'
import { NAMESPACE, POD, SERVICE_ACCOUNT } from '@/sandbox/kube/types'
import type { Etcd } from './etcd'
import { ANNOTATIONS, deploymentManifest, deploymentStatus, podManifest, podName, podStatus } from './manifests'

const VARIETIES = 48
const PODS_AN_APP = 30
const NAMESPACES = 200

interface Mould {
  bytes: string
  uid: string
}

interface Place {
  namespace: string
  app: string
  suffix: string
}

function appAt(index: number): Place {
  return {
    namespace: `team-${String(index % NAMESPACES).padStart(3, '0')}`,
    app: `app-${String(index).padStart(5, '0')}`,
    suffix: '',
  }
}

export function podAt(index: number): Place & { name: string } {
  const place = {
    ...appAt(Math.floor(index / PODS_AN_APP)),
    suffix: String(index % PODS_AN_APP).padStart(2, '0') + hash('md5', `${index}`).slice(0, 3),
  }
  return { ...place, name: podName(place.app, place.suffix) }
}

/**
 * Fills a cluster. Creating 150,000 pods through the API takes half an hour on two cores, so a few dozen varieties
 * are made that way, and the bytes that the API server stored for them are copied in etcd under new names.
 */
export class Filler {
  pods = 0
  private readonly moulds = { pods: [] as Mould[], restarted: [] as Mould[], deployments: [] as Mould[] }

  constructor(
    private readonly api: Api,
    private readonly etcd: Etcd,
  ) {}

  async prepare(): Promise<void> {
    const names = [ANNOTATIONS.namespace, ...Array.from({ length: NAMESPACES }, (_, index) => appAt(index).namespace)]
    for (const name of names) await this.api.create({ ...NAMESPACE, metadata: { name } })
    await this.api.create({ ...SERVICE_ACCOUNT, metadata: { namespace: ANNOTATIONS.namespace, name: 'default' } })
    for (let variety = 0; variety < VARIETIES; variety++) {
      this.moulds.pods.push(await this.mould('pods', podManifest(variety), podStatus(variety)))
      this.moulds.restarted.push(await this.mould('pods', podManifest(variety), podStatus(variety, 9)))
      this.moulds.deployments.push(
        await this.mould('deployments', deploymentManifest(variety), deploymentStatus(variety)),
      )
    }
  }

  async fillPods(count: number): Promise<void> {
    await inParallel(this.pods, count, (index) => this.putPod(index, this.moulds.pods))
    this.pods = count
  }

  fillApps(count: number): Promise<void> {
    return inParallel(0, count, (index) =>
      this.put('deployments', appAt(index), appAt(index).app, this.moulds.deployments[index % VARIETIES]!),
    )
  }

  /** Changes pods all over the cluster at a steady rate. Stopping it gives the rate that it reached. */
  churn(perSecond: number): () => Promise<number> {
    const began = Date.now()
    const restarted = new Set<number>()
    let [made, running] = [0, true]
    const loop = inParallel(0, 8, async () => {
      while (running) {
        const turn = made++
        await sleep(Math.max(0, began + (1000 * turn) / perSecond - Date.now()))
        // Pod 0 is left to `restart`.
        const index = 1 + ((turn * 7919) % (this.pods - 1))
        const back = restarted.delete(index)
        if (!back) restarted.add(index)
        await this.putPod(index, back ? this.moulds.pods : this.moulds.restarted)
      }
    })
    return async () => {
      running = false
      await loop
      return (1000 * made) / (Date.now() - began)
    }
  }

  /** Gives the first pod of the list this many restarts, through the API server. */
  async restart(count: number): Promise<void> {
    const { namespace, name } = podAt(0)
    await this.api.setStatus({ ...POD, namespace, name }, podStatus(0, count))
  }

  private putPod(index: number, moulds: Mould[]): Promise<void> {
    const place = podAt(index)
    return this.put('pods', place, place.name, moulds[(Math.floor(index / PODS_AN_APP) + (index % 2)) % VARIETIES]!)
  }

  private put(plural: string, { namespace, app, suffix }: Place, name: string, { bytes, uid }: Mould): Promise<void> {
    const ownUid = hash('md5', name).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    const copy = bytes
      .replaceAll(ANNOTATIONS.namespace, namespace)
      .replaceAll(ANNOTATIONS.app, app)
      .replaceAll(ANNOTATIONS.suffix, suffix)
      .replaceAll(uid, ownUid)
    return this.etcd.put(`/registry/${plural}/${namespace}/${name}`, copy)
  }

  private async mould(plural: string, manifest: object, status: object): Promise<Mould> {
    const made = await this.api.create(manifest as KubeObject)
    await this.api.setStatus(made, status)
    const bytes = await this.etcd.get(`/registry/${plural}/${ANNOTATIONS.namespace}/${made.metadata.name}`)
    await this.api.delete(made, { gracePeriodSeconds: 0, propagationPolicy: 'Background' })
    return { bytes, uid: made.metadata.uid! }
  }
}

async function inParallel(from: number, to: number, work: (index: number) => Promise<void>): Promise<void> {
  let next = from
  const worker = async (): Promise<void> => {
    while (next < to) await work(next++)
  }
  await Promise.all(Array.from({ length: 8 }, worker))
}
