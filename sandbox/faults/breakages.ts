import type { WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { Quota, Workload } from '@/lib/core/model/objects'
import { ignoring } from '@/sandbox/kube/api'
import { NAMESPACE, QUOTA, VOLUME_CLAIM } from '@/sandbox/kube/types'
import { until } from '@/sandbox/until'
import type { World } from '@/sandbox/world'

export type Fault = NonNullable<WorkloadDials['fault']>

/** Strategic merge patches of a workload's spec that cause a fault and undo it, and what else to put back. */
export interface Breakage {
  cause: object
  undo: object
  cleanUp?: () => Promise<unknown>
}

type Breaker = (workload: Workload, world: World) => Breakage | Promise<Breakage>

const ENFORCE = 'pod-security.kubernetes.io/enforce'
const PRIORITY_CLASS = 'rationed'

/** The faults that are real mistakes in a pod template, for the real scheduler, admission and controllers to meet. */
export const BREAKERS: Partial<Record<Fault, Breaker>> = {
  'image-pull': (workload) => {
    const { image } = workload.spec!.template.spec!.containers[0]!
    const missing = `${image!.replace(/[:@][^/]*$/, '')}:missing`
    return { cause: inContainer(workload, { image: missing }), undo: inContainer(workload, { image }) }
  },

  unschedulable: () => ({
    cause: inPod({ nodeSelector: { 'example.com/pool': 'gpu' } }),
    undo: inPod({ nodeSelector: { 'example.com/pool': null } }),
  }),

  'missing-secret': (workload) => {
    const name = 'PARTNER_API_KEY'
    const valueFrom = { secretKeyRef: { name: `${workload.metadata.name}-partner-api`, key: 'key' } }
    return {
      cause: inContainer(workload, { env: [{ name, valueFrom }] }),
      undo: inContainer(workload, { env: [{ name, $patch: 'delete' }] }),
    }
  },

  'missing-config-map': ({ metadata }) =>
    withVolume('feature-flags', { configMap: { name: `${metadata.name}-feature-flags` } }),

  'unbound-volume': async ({ metadata }, { api }) => {
    const claim = {
      ...VOLUME_CLAIM,
      metadata: { namespace: metadata.namespace, name: `${metadata.name}-scratch` },
      spec: {
        storageClassName: 'fast-ssd',
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '50Gi' } },
      },
    }
    await api.create(claim).catch(ignoring(409))
    const volume = withVolume('scratch-disk', { persistentVolumeClaim: { claimName: claim.metadata.name } })
    return { ...volume, cleanUp: () => api.delete(claim) }
  },

  // The quota counts one priority class only, which spares the rest of the namespace.
  quota: async ({ metadata, spec }, { api, signal }) => {
    const priorityClass = { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', value: 0 }
    await api.create({ ...priorityClass, metadata: { name: PRIORITY_CLASS } }).catch(ignoring(409))
    const matchExpressions = [{ scopeName: 'PriorityClass', operator: 'In', values: [PRIORITY_CLASS] }]
    const quota = {
      ...QUOTA,
      metadata: { namespace: metadata.namespace, name: `${metadata.name}-ration` },
      spec: { hard: { pods: '0' }, scopeSelector: { matchExpressions } },
    }
    await api.create(quota).catch(ignoring(409))
    await until('the quota', signal, async () => (await api.get<Quota>(quota)).status?.hard)
    return {
      cause: inPod({ priorityClassName: PRIORITY_CLASS }),
      undo: inPod({ priorityClassName: spec!.template.spec!.priorityClassName ?? null }),
      cleanUp: () => api.delete(quota),
    }
  },

  'pod-security': async ({ metadata, spec }, { api }) => {
    const namespace = await api.get({ ...NAMESPACE, name: metadata.namespace! })
    const level = namespace.metadata.labels?.[ENFORCE] ?? null
    const enforce = (to: string | null): Promise<unknown> =>
      api.patch(namespace, { metadata: { labels: { [ENFORCE]: to } } })
    const lax = level === null || level === 'privileged'
    if (lax) await enforce('baseline')
    return {
      cause: inPod({ hostPID: true }),
      undo: inPod({ hostPID: spec!.template.spec!.hostPID ?? null }),
      cleanUp: lax ? () => enforce(level) : undefined,
    }
  },

  // Nothing sets the gate's condition, so new pods run and never become ready.
  'stuck-rollout': ({ kind, spec }) => {
    const deadline = (seconds?: number): object => (kind === 'Deployment' ? { progressDeadlineSeconds: seconds } : {})
    return {
      cause: {
        ...inPod({ readinessGates: [{ conditionType: 'example.com/warmed-up' }] }),
        ...deadline(Math.max(8, (spec!.minReadySeconds ?? 0) + 1)),
      },
      undo: {
        ...inPod({ readinessGates: spec!.template.spec!.readinessGates ?? null }),
        ...deadline(spec!.progressDeadlineSeconds),
      },
    }
  },
}

function inPod(spec: object): object {
  return { template: { spec } }
}

function inContainer({ spec }: Workload, fields: object): object {
  return inPod({ containers: [{ name: spec!.template.spec!.containers[0]!.name, ...fields }] })
}

function withVolume(name: string, source: object): Breakage {
  return { cause: inPod({ volumes: [{ name, ...source }] }), undo: inPod({ volumes: [{ name, $patch: 'delete' }] }) }
}
