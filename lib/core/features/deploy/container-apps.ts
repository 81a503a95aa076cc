import { newHpa } from '@/lib/core/features/autoscaling/hpa-steps'
import { unserved, writeTraffic } from '@/lib/core/features/exposure/entry-points'
import { chooseGateway, listenersFor } from '@/lib/core/features/exposure/gateways'
import { ENTRY_KINDS, type EntryKind } from '@/lib/core/features/exposure/inputs'
import { clashes } from '@/lib/core/features/exposure/make-entry'
import type { Rule } from '@/lib/core/features/exposure/traffic'
import { podUsage } from '@/lib/core/features/scaling/quota'
import { MAX_REPLICAS } from '@/lib/core/features/scaling/slider-range'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { DEPLOYMENT, QUOTA, SERVICE } from '@/lib/core/model/kinds'
import type { KubeObject, Workload } from '@/lib/core/model/objects'
import type { Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { sharedVolume } from './attach-mounts'
import { attach } from './attachments'
import { envList } from './fill'
import type { Order, Property, Template } from './template'

/** Of Trimtab's own, so that a new Service cannot select some other app's pods. */
const APP_LABEL = 'trimtab.dev/app'

interface AppValues {
  image: string
  replicas: number
  cpu: string
  memory: string
  runAsUser?: number
  port: number
  healthPath?: string
  entryPoint: EntryKind | 'None'
  host?: string
  gateway?: string
  maxReplicas?: number
  cpuTarget: number
}

const IMAGE: Property = {
  type: 'string',
  format: 'image',
  title: 'Image',
  description: 'It must run as a user other than root.',
}

const MAP = { type: 'object', additionalProperties: { type: 'string' } } as const
const WORDS = { type: 'array', items: { type: 'string' }, 'x-group': 'Container' } as const

const COMMON: Record<string, Property> = {
  replicas: { type: 'integer', title: 'Replicas', minimum: 0, maximum: MAX_REPLICAS, default: 1 },
  cpu: { type: 'string', format: 'cpu', title: 'CPU', description: 'Reserved for each pod.', default: '100m' },
  memory: {
    type: 'string',
    format: 'memory',
    title: 'Memory',
    description: 'Reserved for each pod, and its limit.',
    default: '128Mi',
  },
  env: { type: 'object', additionalProperties: { type: 'string' }, title: 'Environment' },
  secrets: {
    ...MAP,
    'x-holds': 'secrets',
    title: 'Secret values',
    description: 'Variables that are kept in a Secret, and never shown again.',
  },
  secretRefs: {
    ...MAP,
    'x-holds': 'secret-keys',
    title: 'From existing Secrets',
    description: 'Variables, each with a Secret and its key.',
    'x-group': 'Files and data',
  },
  files: { ...MAP, 'x-holds': 'files', title: 'Config files', 'x-group': 'Files and data' },
  volumePath: {
    type: 'string',
    'x-holds': 'mount-path',
    title: 'Volume path',
    description: 'Such as /data. Empty means no volume.',
    'x-group': 'Files and data',
  },
  volumeSize: {
    type: 'string',
    format: 'memory',
    title: 'Volume size',
    description: 'Empty means 1Gi.',
    'x-group': 'Files and data',
  },
  storageClass: {
    type: 'string',
    'x-holds': 'name',
    title: 'Storage class',
    description: 'Empty means the default.',
    'x-group': 'Files and data',
  },
  command: { ...WORDS, title: 'Command', description: 'Empty runs the container’s own.' },
  args: { ...WORDS, title: 'Arguments' },
  pullSecret: {
    type: 'string',
    'x-holds': 'name',
    title: 'Pull secret',
    description: 'An existing Secret, for a private registry.',
    'x-group': 'Container',
  },
  runAsUser: {
    type: 'integer',
    minimum: 1,
    maximum: 2 ** 31 - 1,
    title: 'User ID',
    description: 'For an image whose own user is root, or a name.',
    'x-group': 'Container',
  },
}

const AUTOSCALER: Record<string, Property> = {
  maxReplicas: {
    type: 'integer',
    minimum: 1,
    maximum: MAX_REPLICAS,
    title: 'Scale up to',
    description: 'Empty means no autoscaler.',
    'x-group': 'Autoscaler',
  },
  cpuTarget: {
    type: 'integer',
    minimum: 1,
    maximum: 1000,
    default: 70,
    title: 'Target use (%)',
    description: 'Of the reserved CPU.',
    'x-group': 'Autoscaler',
  },
}

function refuse(key: keyof AppValues, message: string): never {
  throw new Problem(400, 'bad-input', `values.${key}: ${message}`, { field: `values.${key}` })
}

/** A quota on CPU limits refuses every pod that has none. Otherwise a limit would only throttle the app. */
function needsCpuLimit(facts: Facts, namespace: string): boolean {
  const counted = ifReadable(facts.list(QUOTA, namespace))?.some(({ spec }) => spec?.hard?.['limits.cpu'])
  return Boolean(counted) && !podUsage(facts, namespace, { spec: { containers: [{ name: 'app' }] } })['limits.cpu']
}

function deployment(facts: Facts, { namespace, name, values }: Order, serving: object = {}): Workload {
  const { image, replicas, cpu, memory, runAsUser } = values as unknown as AppValues
  const selector = { [APP_LABEL]: name }
  const labels = { 'app.kubernetes.io/name': name, ...selector }
  const container = {
    name: 'app',
    image,
    env: envList(values.env),
    resources: { requests: { cpu, memory }, limits: { memory, ...(needsCpuLimit(facts, namespace) && { cpu }) } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    ...serving,
  }
  const spec = {
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, runAsUser, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
  }
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: { replicas, selector: { matchLabels: selector }, template: { metadata: { labels }, spec } },
  }
}

/** The Deployment, after the Secret, files and volume that its pods need. */
function withAttachments(
  facts: Facts,
  bare: Workload,
  { values }: Order,
): { objects: KubeObject[]; warnings: Warning[] } {
  const { workload, steps, warnings } = attach(facts, bare, '/spec/template/spec/containers/0', values)
  const grows = values.volumePath && Number(values.maxReplicas) > 1
  return {
    objects: [...steps.map(({ object }) => object), workload],
    warnings: grows ? [...warnings, sharedVolume(workload)] : warnings,
  }
}

function autoscaler(facts: Facts, workload: Workload, { replicas, maxReplicas, cpuTarget }: AppValues): KubeObject[] {
  if (maxReplicas === undefined) return []
  if (replicas === 0) refuse('replicas', 'An autoscaler needs at least 1 replica to start from.')
  if (maxReplicas < replicas) refuse('maxReplicas', `This is below the ${replicas} replicas that the app starts with.`)
  const target = { type: 'Utilization', averageUtilization: cpuTarget } as const
  const metrics = [{ type: 'Resource' as const, resource: { name: 'cpu', target } }]
  const hpa = newHpa(facts, workload, { minReplicas: replicas, maxReplicas, metrics })
  return [{ ...hpa, metadata: { name: workload.metadata.name } }]
}

function entryPoint(facts: Facts, { namespace, name, values }: Order): ReturnType<Template['render']> {
  const { entryPoint: to, host, gateway, port } = values as unknown as AppValues
  if (gateway && to !== 'HTTPRoute') refuse('gateway', 'Only an HTTPRoute has a Gateway.')
  if (to === 'None')
    return host ? refuse('host', 'A host needs an entry point. Choose one, or clear the host.') : { objects: [] }
  const absent = unserved(facts, to)
  if (absent) throw new Problem(409, absent.code, absent.message, { field: 'values.entryPoint' })
  const secure =
    to === 'HTTPRoute'
      ? listenersFor(chooseGateway(facts, namespace, gateway), namespace, host).some(
          ({ protocol }) => protocol === 'HTTPS',
        )
      : to === 'Route'
  const backends = [{ service: name, port: { name: 'http', number: port }, weight: 1 }]
  const rule: Rule = { host, path: '/', match: 'Prefix', backends, tls: secure ? { termination: 'edge' } : undefined }
  const traffic = { rules: [rule], losses: [] }
  const { objects, losses } = writeTraffic(facts, to, traffic, { namespace, name, annotations: {} }, { gateway })
  return { objects, warnings: [...losses, ...clashes(facts, namespace, traffic, objects)] }
}

export const webApp: Template = {
  name: 'web-app',
  title: 'Web app',
  description:
    'A container that serves HTTP, with a Service, health checks, and if you wish an entry point and an autoscaler.',
  kinds: [DEPLOYMENT, SERVICE],
  schema: {
    type: 'object',
    required: ['image'],
    properties: {
      image: IMAGE,
      port: {
        type: 'integer',
        title: 'Port',
        description: 'Where the container listens.',
        minimum: 1,
        maximum: 65_535,
        default: 8080,
      },
      ...COMMON,
      healthPath: {
        type: 'string',
        format: 'path',
        title: 'Health path',
        description: 'Such as /healthz. Empty checks that it listens.',
        'x-group': 'Container',
      },
      entryPoint: {
        type: 'string',
        enum: ['None', ...ENTRY_KINDS],
        default: 'None',
        title: 'Entry point',
        'x-group': 'Exposure',
      },
      host: {
        type: 'string',
        format: 'hostname',
        title: 'Host',
        description: 'Such as shop.example.com.',
        'x-group': 'Exposure',
      },
      gateway: {
        type: 'string',
        pattern: '^([-a-z0-9]+/)?[a-z0-9][-.a-z0-9]*$',
        title: 'Gateway',
        description: 'For an HTTPRoute: NAMESPACE/NAME.',
        'x-group': 'Exposure',
      },
      ...AUTOSCALER,
    },
  },
  render(order, facts) {
    const values = order.values as unknown as AppValues
    const { port, healthPath } = values
    const probe = healthPath ? { httpGet: { path: healthPath, port: 'http' } } : { tcpSocket: { port: 'http' } }
    const workload = deployment(facts, order, {
      ports: [{ name: 'http', containerPort: port }],
      // Five minutes to start, before the liveness probe may restart it.
      startupProbe: { ...probe, periodSeconds: 2, failureThreshold: 150 },
      readinessProbe: { ...probe, periodSeconds: 5 },
      livenessProbe: { ...probe, periodSeconds: 20 },
    })
    const spec = { selector: workload.spec!.selector.matchLabels, ports: [{ name: 'http', port, targetPort: 'http' }] }
    const service = { apiVersion: 'v1', kind: 'Service', metadata: workload.metadata, spec }
    const entry = entryPoint(facts, order)
    const app = withAttachments(facts, workload, order)
    return {
      objects: [...app.objects, service, ...entry.objects, ...autoscaler(facts, workload, values)],
      warnings: [...app.warnings, ...(entry.warnings ?? [])],
    }
  },
}

export const worker: Template = {
  name: 'worker',
  title: 'Worker',
  description: 'A container that runs in the background and takes no traffic, such as a queue’s consumer.',
  kinds: [DEPLOYMENT],
  schema: { type: 'object', required: ['image'], properties: { image: IMAGE, ...COMMON, ...AUTOSCALER } },
  render(order, facts) {
    const workload = deployment(facts, order)
    const { objects, warnings } = withAttachments(facts, workload, order)
    return { warnings, objects: [...objects, ...autoscaler(facts, workload, order.values as unknown as AppValues)] }
  },
}
