import { posix } from 'node:path'
import type { Metadata } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { DEPLOYMENT, SERVICE, STATEFUL_SET } from '@/sandbox/kube/types'

export type Labels = Record<string, string>

export interface Pods {
  selector: Labels
  /** Absent leaves the count out of the manifest. */
  replicas?: number
  containers: object[]
  initContainers?: object[]
  volumes?: object[]
  annotations?: Labels
}

export function container(name: string, image: string, cpu = '100m', memory = '128Mi', more = {}): object {
  return { name, image, resources: { requests: { cpu, memory } }, ...more }
}

export function deployment(metadata: Metadata, pods: Pods): Manifest {
  return { ...DEPLOYMENT, metadata, spec: workloadSpec(metadata, pods) }
}

/** With a claim named `volume` for each pod, if one is named. */
export function statefulSet(metadata: Metadata, pods: Pods, volume?: string): Manifest {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '8Gi' } } }
  const volumeClaimTemplates = volume && [{ metadata: { name: volume }, spec: claim }]
  const spec = { ...workloadSpec(metadata, pods), serviceName: metadata.name, volumeClaimTemplates }
  return { ...STATEFUL_SET, metadata, spec }
}

/** A database and its headless Service. The volume is mounted at the parent of the data path. */
export function postgres(metadata: Metadata, selector: Labels, image: string, path: string, replicas = 1): Manifest[] {
  const mountPath = posix.dirname(path)
  const server = container('postgres', image, '10m', '64Mi', {
    ports: [{ name: 'postgres', containerPort: 5432 }],
    env: [{ name: 'PGDATA', value: path }],
    volumeMounts: [{ name: 'postgres', mountPath, subPath: posix.basename(mountPath) || undefined }],
  })
  return [
    statefulSet(metadata, { selector, replicas, containers: [server] }, 'postgres'),
    { ...SERVICE, metadata, spec: { clusterIP: 'None', selector, ports: [{ port: 5432 }] } },
  ]
}

function workloadSpec(metadata: Metadata, { selector, replicas, annotations, ...spec }: Pods): object {
  const template = { metadata: { labels: { ...metadata.labels, ...selector }, annotations }, spec }
  return { replicas, selector: { matchLabels: selector }, template }
}
