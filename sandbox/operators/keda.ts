import type { KubeObject } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { converge, convergeStatus } from '@/sandbox/kube/converge'
import { DEPLOYMENT, hpaType, SCALED_OBJECT } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { childOf, runOperator } from './operator'

interface Trigger {
  type: string
  metricType?: string
  metadata: Record<string, string>
}

type Behavior = Partial<Record<'scaleUp' | 'scaleDown', object>>

type ScaledObject = KubeObject<{
  scaleTargetRef: { apiVersion?: string; kind?: string; name: string }
  minReplicaCount?: number
  maxReplicaCount?: number
  idleReplicaCount?: number
  triggers: Trigger[]
  advanced?: { horizontalPodAutoscalerConfig?: { name?: string; behavior?: Behavior } }
}>

const NAME_LABEL = 'scaledobject.keda.sh/name'

/** Keeps the HPA of each ScaledObject, and honours pausing. It reads no event source: only a ScaledObject with an idle count
 * and no CPU or memory trigger, which are always active, counts as having no work. */
export function startKeda(world: World): void {
  const { api, version } = world
  runOperator<ScaledObject>(world, {
    type: SCALED_OBJECT,
    children: [hpaType(version)],
    childLabels: NAME_LABEL,
    async reconcile(scaled) {
      const hpa = hpaOf(scaled, version)
      const target = { ...DEPLOYMENT, ...scaled.spec!.scaleTargetRef, namespace: scaled.metadata.namespace }
      const scaleTo = (replicas: number): Promise<unknown> =>
        api.patch(target, { spec: { replicas } }, { subresource: 'scale' })
      const pinned = annotation(scaled, 'paused-replicas')
      const paused = pinned !== undefined || isSet(scaled, 'paused')
      if (paused) {
        await api.delete(hpa)
        if (pinned !== undefined) await scaleTo(Number(pinned))
      } else {
        await converge(api, hpa)
        // An HPA does nothing at 0.
        const { spec } = await api.get<KubeObject<{ replicas?: number }>>(target)
        const { idleReplicaCount: idle, triggers } = scaled.spec!
        const resting = idle !== undefined && !triggers.some(({ type }) => type === 'cpu' || type === 'memory')
        if (resting) {
          if ((spec?.replicas ?? 0) > idle) await scaleTo(idle)
        } else if (spec?.replicas === 0) await scaleTo(scaled.spec!.minReplicaCount || 1)
      }
      const conditions = [
        { type: 'Ready', status: 'True', reason: 'ScaledObjectReady' },
        {
          type: 'Paused',
          status: paused ? 'True' : 'False',
          reason: paused ? 'ScaledObjectPaused' : 'ScaledObjectUnpaused',
        },
      ]
      await convergeStatus(api, scaled, { hpaName: hpa.metadata.name, conditions })
    },
  })
}

function annotation({ metadata }: ScaledObject, name: string): string | undefined {
  return metadata.annotations?.[`autoscaling.keda.sh/${name}`]
}

/** A value that is no boolean counts as true. */
function isSet(scaled: ScaledObject, name: string): boolean {
  return !/^(0|f|F|false|False|FALSE)$/.test(annotation(scaled, name) ?? 'false')
}

function hpaOf(scaled: ScaledObject, version: string): Manifest {
  const { name } = scaled.metadata
  const { scaleTargetRef, minReplicaCount, maxReplicaCount = 100, triggers, advanced } = scaled.spec!
  const config = advanced?.horizontalPodAutoscalerConfig
  const behavior = { ...config?.behavior }
  for (const [direction, suffix] of [
    ['scaleDown', 'in'],
    ['scaleUp', 'out'],
  ] as const) {
    const paused = isSet(scaled, `paused-scale-${suffix}`)
    if (paused) behavior[direction] = { ...behavior[direction], selectPolicy: 'Disabled' }
  }
  const labels = { 'app.kubernetes.io/managed-by': 'keda-operator', [NAME_LABEL]: name }
  return {
    ...hpaType(version),
    metadata: childOf(scaled, config?.name ?? `keda-hpa-${name}`, labels, true),
    spec: {
      scaleTargetRef: { ...DEPLOYMENT, ...scaleTargetRef },
      minReplicas: minReplicaCount || 1,
      maxReplicas: maxReplicaCount,
      metrics: triggers.map((trigger, index) => metricOf(trigger, index, name)),
      behavior: Object.keys(behavior).length > 0 ? behavior : null,
    },
  }
}

function metricOf({ type, metricType = 'AverageValue', metadata }: Trigger, index: number, owner: string): object {
  const amount = metadata.value ?? metadata.threshold ?? metadata.queueLength ?? metadata.lagThreshold ?? '5'
  const field = { Utilization: { averageUtilization: Number(amount) }, Value: { value: amount } }[metricType]
  const target = { type: metricType, ...(field ?? { averageValue: amount }) }
  if (type === 'cpu' || type === 'memory') return { type: 'Resource', resource: { name: type, target } }
  const metric = { name: `s${index}-${type}`, selector: { matchLabels: { [NAME_LABEL]: owner } } }
  return { type: 'External', external: { metric, target } }
}
