import { z } from 'zod'
import { readJsonAnnotation } from '@/lib/core/model/annotations'
import { type KubeObject, nameOf, type Service } from '@/lib/core/model/objects'
import type { Edits } from '@/lib/core/model/plan'
import { pointer, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { RANGES_ANNOTATION, serviceReach } from './allow-list'
import { ANNOTATIONS } from './annotations'
import type { ServiceType } from './inputs'

export const LOAD_BALANCER_MEMO_PATH = pointer('metadata', 'annotations', ANNOTATIONS.loadBalancer)

/** What a Service loses when it stops being a LoadBalancer. */
const PATHS = {
  sourceRanges: '/spec/loadBalancerSourceRanges',
  sourceRangesAnnotation: pointer('metadata', 'annotations', RANGES_ANNOTATION),
  externalTrafficPolicy: '/spec/externalTrafficPolicy',
  loadBalancerClass: '/spec/loadBalancerClass',
  loadBalancerIP: '/spec/loadBalancerIP',
  allocateLoadBalancerNodePorts: '/spec/allocateLoadBalancerNodePorts',
} as const

const savedSchema = z.object({
  version: z.literal(1),
  sourceRanges: z.array(z.string()).optional(),
  sourceRangesAnnotation: z.string().optional(),
  externalTrafficPolicy: z.string().optional(),
  loadBalancerClass: z.string().optional(),
  loadBalancerIP: z.string().optional(),
  allocateLoadBalancerNodePorts: z.boolean().optional(),
})

type Saved = Omit<z.infer<typeof savedSchema>, 'version'>
type Setting = keyof typeof PATHS

const SETTINGS = Object.keys(PATHS) as Setting[]
const DEFAULTS: Saved = { externalTrafficPolicy: 'Cluster', allocateLoadBalancerNodePorts: true }

/** The settings kept for the next load balancer, or undefined if someone has damaged them. */
export function savedOn(object: KubeObject): Saved | undefined {
  if (object.metadata.annotations?.[ANNOTATIONS.loadBalancer] === undefined) return {}
  return readJsonAnnotation(
    object,
    ANNOTATIONS.loadBalancer,
    savedSchema.transform(({ version, ...saved }) => saved),
  )
}

/** A damaged record may have held an allow-list, so only a new one can take its place. */
export function restorableFrom(object: KubeObject, sourceRanges?: string[]): Saved {
  const saved = savedOn(object) ?? (sourceRanges && {})
  if (saved) return saved
  const message = `The allow-list kept in annotation ${ANNOTATIONS.loadBalancer} of ${nameOf(object)} cannot be read. Give the allow-list again, or an empty one to admit everyone.`
  throw new Problem(409, 'saved-settings-damaged', message, { field: 'sourceRanges' })
}

export function loadBalancerMemo(saved: Saved): string | undefined {
  const kept = Object.entries(saved).filter(([key, value]) => value !== undefined && value !== DEFAULTS[key as Setting])
  return kept.length > 0 ? JSON.stringify({ version: 1, ...Object.fromEntries(kept) }) : undefined
}

/** Why a Service's type cannot change, if it cannot. */
export function fixedType(service: Service): Problem | undefined {
  const name = nameOf(service)
  if (service.spec?.type === 'ExternalName') {
    const message = `${name} is an ExternalName Service: a DNS alias for ${service.spec.externalName}, with no pods to expose.`
    return new Problem(409, 'external-name', message)
  }
  if (service.spec?.clusterIP === 'None') {
    const message = `${name} is headless, and Kubernetes cannot give it an address later. Add a second Service for its pods instead.`
    return new Problem(409, 'headless', message)
  }
}

function leaving(service: Service, to: ServiceType): Edits {
  const from = serviceReach(service).type
  // NodePort keeps the policy, and so do external IPs, where clearing it would turn Local into Cluster.
  const keepsPolicy = to === 'NodePort' || Boolean(service.spec?.externalIPs?.length)
  const lost = SETTINGS.filter((key) => (key === 'externalTrafficPolicy' ? !keepsPolicy : from === 'LoadBalancer'))
  const earlier = from === 'LoadBalancer' ? {} : savedOn(service)
  const values = Object.fromEntries(lost.map((key) => [key, valueAt(service, PATHS[key])]))
  // Kubernetes 1.18 refuses a ClusterIP Service that still names node ports.
  const ports = to === 'ClusterIP' ? (service.spec?.ports ?? []) : []
  return {
    ...Object.fromEntries(lost.map((key) => [PATHS[key], undefined])),
    ...Object.fromEntries(ports.map((_, index) => [pointer('spec', 'ports', index, 'nodePort'), undefined])),
    '/spec/healthCheckNodePort': undefined,
    ...(earlier && { [LOAD_BALANCER_MEMO_PATH]: loadBalancerMemo({ ...earlier, ...values }) }),
  }
}

function toNodePort(service: Service): Edits {
  const { externalTrafficPolicy, ...rest } = savedOn(service) ?? {}
  if (!externalTrafficPolicy) return {}
  return { [PATHS.externalTrafficPolicy]: externalTrafficPolicy, [LOAD_BALANCER_MEMO_PATH]: loadBalancerMemo(rest) }
}

function toLoadBalancer(service: Service, sourceRanges?: string[]): Edits {
  const saved = Object.entries(restorableFrom(service, sourceRanges))
  return {
    ...Object.fromEntries(saved.map(([key, value]) => [PATHS[key as Setting], value])),
    [LOAD_BALANCER_MEMO_PATH]: undefined,
  }
}

/** One patch that any supported Kubernetes accepts, and that keeps what the way back needs. */
export function serviceTypeEdits(service: Service, to: ServiceType, sourceRanges?: string[]): Edits {
  const from = serviceReach(service).type
  const ranges = sourceRanges && {
    [PATHS.sourceRanges]: sourceRanges.length > 0 ? sourceRanges : undefined,
    [PATHS.sourceRangesAnnotation]: undefined,
  }
  if (from === to) return to === 'LoadBalancer' ? { ...ranges } : {}
  if (to === 'LoadBalancer') return { '/spec/type': to, ...toLoadBalancer(service, sourceRanges), ...ranges }
  return { '/spec/type': to, ...(from === 'ClusterIP' ? toNodePort(service) : leaving(service, to)) }
}

/** Everything that a type change can touch, for undo. */
export interface TypeSnapshot {
  values: Record<string, unknown>
  /** By `port/protocol`, since ports may be reordered meanwhile. */
  nodePorts: Record<string, number | undefined>
}

const SNAPSHOT_PATHS = ['/spec/type', '/spec/healthCheckNodePort', LOAD_BALANCER_MEMO_PATH, ...Object.values(PATHS)]

function portKey({ port, protocol }: { port: number; protocol?: string }): string {
  return `${port}/${protocol ?? 'TCP'}`
}

export function takeSnapshot(service: Service): TypeSnapshot {
  return {
    values: Object.fromEntries(SNAPSHOT_PATHS.map((path) => [path, valueAt(service, path)])),
    nodePorts: Object.fromEntries((service.spec?.ports ?? []).map((port) => [portKey(port), port.nodePort])),
  }
}

/** Unlike a plain inverse, this also clears what the server filled in, which 1.18 would refuse to keep. */
export function restoreEdits(service: Service, { values, nodePorts }: TypeSnapshot): Edits {
  const edits: Edits = Object.fromEntries(SNAPSHOT_PATHS.map((path) => [path, values[path]]))
  if (values['/spec/type'] === service.spec?.type) {
    delete edits['/spec/healthCheckNodePort']
    return edits
  }
  service.spec?.ports?.forEach((port, index) => {
    edits[pointer('spec', 'ports', index, 'nodePort')] = nodePorts[portKey(port)]
  })
  return edits
}
