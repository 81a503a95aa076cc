import type { Metadata } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { SERVICE } from '@/sandbox/kube/types'
import { deployment } from '@/sandbox/operators/workloads'

export function named(namespace: string, name: string): Metadata {
  return { namespace, name, labels: { 'app.kubernetes.io/name': name } }
}

/** A Deployment that listens on 8080, with requests, a memory limit and a readiness probe. */
export function webApp(metadata: Metadata, replicas: number, tag: string): Manifest {
  const server = {
    name: metadata.name,
    image: `registry.example.com/${metadata.namespace}/${metadata.name}:${tag}`,
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/healthz', port: 'http' } },
  }
  return deployment(metadata, { selector: metadata.labels!, replicas, containers: [server] })
}

export function webService(metadata: Metadata, more: object = {}): Manifest {
  const ports = [{ name: 'http', port: 80, targetPort: 8080 }]
  return { ...SERVICE, metadata, spec: { selector: metadata.labels, ports, ...more } }
}
