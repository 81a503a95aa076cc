// Manifests for tests. Each takes a namespace, a name and options; `metadata` and `spec` are merged in shallowly.
import { AWX, DEPLOYMENT, POD, SERVICE, STATEFUL_SET } from '../sandbox/kube/types'

type Fields = Record<string, any>

interface Extra {
  metadata?: Fields
  spec?: Fields
}

interface WorkloadOptions extends Extra {
  replicas?: number
  image?: string
  /** Merged into the one container, `app`. */
  container?: Fields
  podSpec?: Fields
}

/** Any object: `manifest(NOOBAA, namespace, 'noobaa', { spec: {} })`. */
export function manifest(
  type: { apiVersion: string; kind: string },
  namespace: string,
  name: string,
  rest: Fields = {},
): any {
  return { ...type, ...rest, metadata: { namespace, name, ...rest.metadata } }
}

function podSpecOf({ image = 'registry.example.com/app:1.0', container, podSpec }: WorkloadOptions) {
  const ports = [{ name: 'http', containerPort: 8080, protocol: 'TCP' }]
  const resources = { requests: { cpu: '100m', memory: '64Mi' } }
  return { containers: [{ name: 'app', image, ports, resources, ...container }], ...podSpec }
}

/** Its pods are labelled `app: NAME`, request 100m and 64Mi, and listen on 8080 (`http`). */
export function deployment(namespace: string, name: string, options: WorkloadOptions = {}) {
  const labels = { app: name }
  const template = { metadata: { labels }, spec: podSpecOf(options) }
  const spec = { replicas: options.replicas ?? 1, selector: { matchLabels: labels }, template, ...options.spec }
  return manifest(DEPLOYMENT, namespace, name, { metadata: { labels, ...options.metadata }, spec })
}

export function statefulSet(namespace: string, name: string, options: WorkloadOptions = {}) {
  return {
    ...deployment(namespace, name, { ...options, spec: { serviceName: name, ...options.spec } }),
    ...STATEFUL_SET,
  }
}

/** A `frozen` pod is on a node whose kubelet leaves it alone, so that a test can write its status. */
export function pod(namespace: string, name: string, options: WorkloadOptions & { frozen?: boolean } = {}) {
  const metadata = { ...options.metadata }
  if (options.frozen) metadata.annotations = { ...metadata.annotations, 'sandbox.trimtab.dev/frozen': 'true' }
  const spec = { ...(options.frozen && { nodeName: 'node-a' }), ...podSpecOf(options), ...options.spec }
  return manifest(POD, namespace, name, { metadata, spec })
}

/** Port 80 (`http`) to 8080 of the pods labelled `app: NAME`. */
export function service(namespace: string, name: string, { metadata, spec }: Extra = {}) {
  const ports = [{ name: 'http', port: 80, targetPort: 8080, protocol: 'TCP' }]
  return manifest(SERVICE, namespace, name, { metadata, spec: { selector: { app: name }, ports, ...spec } })
}

/** `operator` is the release that the stand-in behaves as, by default the current one. */
export function awx(
  namespace: string,
  name: string,
  { metadata, spec = {}, operator }: Extra & { operator?: string } = {},
) {
  const labels = operator && { 'app.kubernetes.io/operator-version': operator }
  return manifest(AWX, namespace, name, { metadata: { labels, ...metadata }, spec })
}

/** Keeps the Deployment of the same name at 1 to 5 pods and 70% CPU. */
export function hpa(namespace: string, name: string, { metadata, spec }: Extra = {}) {
  const cpu = { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } }
  return manifest({ apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler' }, namespace, name, {
    metadata,
    spec: { scaleTargetRef: { ...DEPLOYMENT, name }, minReplicas: 1, maxReplicas: 5, metrics: [cpu], ...spec },
  })
}

export function quota(namespace: string, hard: Record<string, string>, name = 'quota') {
  return manifest({ apiVersion: 'v1', kind: 'ResourceQuota' }, namespace, name, { spec: { hard } })
}
