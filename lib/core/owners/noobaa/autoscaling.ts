import { patchHpa } from '@/lib/core/features/autoscaling/hpa-steps'
import type { Keeper } from '@/lib/core/features/autoscaling/owner-rules'
import { hpaSpec } from '@/lib/core/features/autoscaling/spec'
import { type Bounds, findHpas, scaleBounds } from '@/lib/core/features/scaling/bounds'
import { REPLICAS, scaleItself } from '@/lib/core/features/scaling/own-count'
import { type Chain, findIn } from '@/lib/core/model/chain'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { DEPLOYMENT } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { type Edits, joinRedirects, notice } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { NOOBAA } from './resource'
import { gatewayStep, storageClusterAbove } from './storage-cluster'

const ENDPOINTS = 'noobaa-endpoint'

interface EndpointBounds extends Bounds {
  /** What must go into the same patch as the bounds. */
  alongside: Edits
}

/** The defaults are 1 and 2. Operators up to 5.22 reject `endpoints` with one bound unset, so always write both. */
function endpointBounds(chain: Chain, noobaa: KubeObject, hpa?: Hpa): EndpointBounds {
  const above = storageClusterAbove(chain)
  const holder = above ?? noobaa
  const base = `${above ? '/spec/multiCloudGateway' : '/spec'}/endpoints`
  const count = (key: string): number =>
    Number(valueAt(holder, `${base}/${key}`) || valueAt(noobaa, `/spec/endpoints/${key}`))
  return {
    by: refOf(holder),
    holder,
    min: count('minCount') || (hpa?.spec?.minReplicas ?? 1),
    max: count('maxCount') || (hpa?.spec?.maxReplicas ?? 2),
    minPath: `${base}/minCount`,
    maxPath: `${base}/maxCount`,
    alongside: above ? gatewayStep(above, noobaa, {}).edits : {},
  }
}

function readAutoscalerType(noobaa: KubeObject): unknown {
  return valueAt(noobaa, '/spec/autoscaler/autoscalerType')
}

function readEndpointWorkload(facts: Facts, noobaa: KubeObject): KubeObject {
  const { namespace } = refOf(noobaa)
  return required(facts.get(DEPLOYMENT, namespace, ENDPOINTS), `Deployment ${ENDPOINTS} in ${namespace}`)
}

function keeperOf(chain: Chain, noobaa: KubeObject, hpa?: Hpa): Keeper {
  const { holder, min, max, minPath, maxPath, alongside } = endpointBounds(chain, noobaa, hpa)
  // The operator overwrites only the bounds of its own HPA. Under KEDA, the whole HPA is rewritten.
  const own = readAutoscalerType(noobaa) === 'hpav2' ? hpa : undefined
  const fixed = own ? undefined : `${nameOf(holder)} holds only the minimum and the maximum.`
  const idle = readAutoscalerType(noobaa)
    ? undefined
    : `${nameOf(noobaa)} runs no autoscaler until spec.autoscaler names an autoscalerType and a prometheusNamespace.`
  return {
    object: holder,
    spec: { ...(hpa && hpaSpec(hpa)), minReplicas: min, maxReplicas: max },
    fixed: { metrics: fixed, behavior: fixed },
    idle,
    unremovable: `This autoscaler is part of ${nameOf(holder)}. To hold the count, make the minimum and maximum equal.`,
    write({ minReplicas = 1, maxReplicas, metrics, behavior }) {
      const edits = { [minPath]: minReplicas, [maxPath]: maxReplicas }
      const moved = min !== minReplicas || max !== maxReplicas
      const rest = own && patchHpa(own, { ...hpaSpec(own), ...(metrics && { metrics }), behavior })
      const holds = { spec: { minReplicas, maxReplicas } }
      return joinRedirects(
        { steps: moved ? [{ verb: 'patch', object: holder, edits: { ...edits, ...alongside } }] : [] },
        { steps: rest ? [{ ...rest, ownersAgree: true }] : [] },
        { warnings: idle ? [notice('no-autoscaler', idle)] : [] },
        { effects: maxReplicas === max ? [] : ['The operator also tunes Postgres to the maximum.'] },
        {
          expect:
            hpa && !idle
              ? [{ type: 'holds', object: refOf(hpa), holds, waiting: 'Waiting for the operator to update its HPA.' }]
              : [],
        },
      )
    },
  }
}

export const noobaaAutoscaling: Owner = {
  autoscaledComponent: (app) => (app.kind === NOOBAA.kind ? 'endpoint' : undefined),

  keeper({ chain, workload, hpa }) {
    const noobaa = findIn(chain, NOOBAA)
    if (!noobaa || workload.metadata.name !== ENDPOINTS) return undefined
    // With no autoscaler of the operator's, an HPA on the endpoints is someone's own.
    return hpa && !readAutoscalerType(noobaa) ? undefined : keeperOf(chain, noobaa, hpa)
  },

  handOver: ({ chain, workload }) => (findIn(chain, NOOBAA) && workload.metadata.name === ENDPOINTS ? {} : undefined),

  scale(question) {
    const { facts, chain, wish, component } = question
    const noobaa = findIn(chain, NOOBAA)
    if (!noobaa) return undefined
    if (component !== 'all' && chain[0].ref.name !== ENDPOINTS) {
      throw new Problem(
        409,
        'fixed-count',
        `The operator of ${nameOf(noobaa)} sets this count. Only the endpoints scale.`,
      )
    }
    if (typeof wish !== 'number' || wish === 0) {
      throw new Problem(
        409,
        'cannot-stop',
        `The operator of ${nameOf(noobaa)} always keeps at least one endpoint running.`,
      )
    }
    const scaled = { object: readEndpointWorkload(facts, noobaa), path: REPLICAS }
    if (!readAutoscalerType(noobaa)) {
      const direct = scaleItself(question, scaled.object)
      return { ...direct, steps: direct.steps.map((step) => ({ ...step, ownersAgree: true })) }
    }
    const bounds = endpointBounds(chain, noobaa, ifReadable(findHpas(facts, scaled.object))?.[0])
    const redirect = scaleBounds(question, scaled, bounds, wish)
    const steps = redirect.steps.map((step) =>
      step.verb === 'patch' && step.object === bounds.holder
        ? { ...step, edits: { [bounds.maxPath]: bounds.max, ...step.edits, ...bounds.alongside } }
        : step,
    )
    return { ...redirect, steps }
  },
}
