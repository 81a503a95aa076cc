/** Stand-ins for what differs between copies. Each is as long as its replacement, so stored bytes stay valid. */
export const ANNOTATIONS = { namespace: 'team-qqq', app: 'app-wwwww', suffix: 'zzzzz' }

const HASH = '7d9c6b5f48'
const time = (minutes: number): string => new Date(Date.now() - minutes * 60_000).toISOString().replace(/\.\d+/, '')

function container(name: string, variety: number): object {
  const probe = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 10 }
  return {
    name,
    image: `registry.example.com/platform/${name}:${variety}.4.${variety % 7}`,
    ports: [{ name: name.slice(0, 8), containerPort: 8080 + name.length }],
    env: Array.from({ length: 4 + (variety % 13) }, (_, index) => ({
      name: `SETTING_${index}`,
      value: `${ANNOTATIONS.app}-value-${index * variety}`,
    })),
    resources: { requests: { cpu: `${50 + variety}m`, memory: '128Mi' }, limits: { memory: '512Mi' } },
    readinessProbe: probe,
    livenessProbe: probe,
    volumeMounts: [{ name: 'config', mountPath: '/etc/app' }],
  }
}

function namesOf(variety: number): string[] {
  return ['server', 'proxy-sidecar', 'log-agent'].slice(0, 1 + (variety % 3))
}

function template(variety: number): { metadata: { labels: Record<string, string> }; spec: object } {
  const labels = {
    app: ANNOTATIONS.app,
    tier: ['web', 'api', 'worker', 'db'][variety % 4]!,
    'app.kubernetes.io/version': `${variety}.4`,
  }
  const volumes = [{ name: 'config', configMap: { name: ANNOTATIONS.app } }]
  return {
    metadata: { labels },
    spec: { containers: namesOf(variety).map((name) => container(name, variety)), volumes },
  }
}

/** One in sixteen crash-loops, and one in sixteen is still starting. */
export function podStatus(variety: number, restartCount = variety % 5): object {
  const reason = ['CrashLoopBackOff', 'ContainerCreating'][(variety + 13) % 16]
  const types = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled']
  const containerStatuses = namesOf(variety).map((name, index) => ({
    name,
    image: `registry.example.com/platform/${name}:${variety}`,
    imageID: `registry.example.com/platform/${name}@sha256:${String(variety).padStart(64, 'abc')}`,
    containerID: `containerd://${ANNOTATIONS.suffix.padEnd(64, '0123456789abcdef')}`,
    ready: !reason,
    started: !reason,
    restartCount: index === 0 ? restartCount : 0,
    state: reason ? { waiting: { reason } } : { running: { startedAt: time(variety * 37) } },
  }))
  return {
    phase: reason === 'ContainerCreating' ? 'Pending' : 'Running',
    conditions: types.map((type) => ({
      type,
      status: reason && type.endsWith('Ready') ? 'False' : 'True',
      lastTransitionTime: time(variety),
    })),
    hostIP: `192.0.2.${variety + 1}`,
    podIP: `198.51.100.${variety + 1}`,
    startTime: time(variety * 40),
    containerStatuses,
  }
}

export function podName(app: string, suffix: string): string {
  return `${app}-${HASH}-${suffix}`
}

export function podManifest(variety: number): object {
  const { metadata, spec } = template(variety)
  const owner = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    name: `${ANNOTATIONS.app}-${HASH}`,
    uid: crypto.randomUUID(),
    controller: true,
  }
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      namespace: ANNOTATIONS.namespace,
      name: podName(ANNOTATIONS.app, ANNOTATIONS.suffix),
      labels: { ...metadata.labels, 'pod-template-hash': HASH },
      annotations: { 'prometheus.io/scrape': 'true', 'checksum/config': String(variety).padStart(64, 'f0') },
      ownerReferences: [owner],
    },
    spec: { ...spec, nodeName: `node-${variety}` },
  }
}

export function deploymentManifest(variety: number): object {
  const spec = { replicas: 30, selector: { matchLabels: { app: ANNOTATIONS.app } }, template: template(variety) }
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: ANNOTATIONS.namespace, name: ANNOTATIONS.app },
    spec,
  }
}

export function deploymentStatus(variety: number): object {
  const ready = variety % 16 === 3 ? 28 : 30
  return { observedGeneration: 1, replicas: 30, updatedReplicas: 30, readyReplicas: ready, availableReplicas: ready }
}
