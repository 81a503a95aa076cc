import { patchHpa } from '@/lib/core/features/autoscaling/hpa-steps'
import { hpaSpec } from '@/lib/core/features/autoscaling/spec'
import { asRollout, listSteps, readWorkloadRef } from '@/lib/core/features/rollouts/rollout'
import { countStep, REPLICAS, scaleItself } from '@/lib/core/features/scaling/own-count'
import { type Facts, ifReadable, isUnknown, required } from '@/lib/core/model/facts'
import { DEPLOYMENT, isKind, kindOf } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { consent, type Edits, joinRedirects, type PatchStep, type Step } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { CANARY, type Canary, canaryName, PRIMARY, ROLLOUT } from '@/lib/core/model/workload-kinds'

// Both run a Deployment's pods under another name, and leave no ownerReference on it.

function names(ref: { kind?: string; name?: string } | undefined, { kind, metadata }: KubeObject): boolean {
  return ref?.name === metadata.name && (ref.kind ?? kind) === kind
}

function findRollouts(facts: Facts, deployment: KubeObject): Workload[] {
  const rollouts = ifReadable(facts.list(ROLLOUT, deployment.metadata.namespace ?? '')) ?? []
  return rollouts.filter((rollout) => names(asRollout(rollout)?.spec?.workloadRef, deployment))
}

function isIdleDeployment(object: KubeObject): boolean {
  return isKind(object, DEPLOYMENT) && valueAt(object, REPLICAS) === 0
}

export const argoRollouts: Owner = {
  /** A Deployment that still runs pods, as during a migration, has a count of its own. */
  servedBy(facts, workload) {
    const rollouts = isIdleDeployment(workload) ? findRollouts(facts, workload) : []
    return rollouts.length === 1 ? rollouts[0] : undefined
  },

  contest(facts, { object, edits }) {
    if (!isKind(object, DEPLOYMENT) || !(REPLICAS in edits)) return undefined
    if (isIdleDeployment(object) && isUnknown(facts.list(ROLLOUT, object.metadata.namespace ?? ''))) {
      return { effects: [`Trimtab cannot list Argo Rollouts as you. One that names ${nameOf(object)} may undo this.`] }
    }
    const warnings = findRollouts(facts, object).map((rollout) =>
      consent(
        'argo-rollout',
        `Argo ${nameOf(rollout)} names ${nameOf(object)} in workloadRef. This count does not change the Rollout's pods, and the Rollout may set it back to 0. Scale ${nameOf(rollout)} instead.`,
      ),
    )
    return { warnings }
  },

  deliver(facts, workload) {
    const rollout = asRollout(workload)
    if (!rollout) return undefined
    const lent = readWorkloadRef(facts, rollout)
    const how = listSteps(rollout).length > 0 ? 'through its steps' : 'by its strategy'
    return {
      holder: lent ? required(lent, `the workload that ${nameOf(rollout)} names in workloadRef`) : workload,
      history: workload,
      outcome: () => ({
        effects: [`Argo takes ${nameOf(rollout)} to this version ${how}. A pause with no end waits for Promote.`],
        expect: [{ type: 'rollout', object: refOf(rollout) }],
      }),
    }
  },
}

const OVERRIDES = '/spec/autoscalerRef/primaryScalerReplicas'
/** The fields of an HPA and of a ScaledObject that a Canary can override, each with its name there. */
const BOUNDS: Record<string, string> = {
  '/spec/minReplicas': 'minReplicas',
  '/spec/maxReplicas': 'maxReplicas',
  '/spec/minReplicaCount': 'minReplicas',
  '/spec/maxReplicaCount': 'maxReplicas',
}

function findPrimary(facts: Facts, target: KubeObject): Workload | undefined {
  const { namespace, name } = refOf(target)
  if (facts.list(CANARY, namespace).gap === 'not-served') return undefined
  const primary = ifReadable(facts.get(kindOf<Workload>(target), namespace, name + PRIMARY))
  return primary && canaryName(primary) ? primary : undefined
}

function readCanary(facts: Facts, primary: KubeObject): Canary {
  const [name = '', { namespace }] = [canaryName(primary), refOf(primary)]
  return required(facts.get(CANARY, namespace, name), `Canary ${name} in ${namespace}`)
}

/** The object that Flagger copies over this one at each promotion. */
function readOriginal<T extends KubeObject>(facts: Facts, copy: T): T {
  const { namespace, kind } = refOf(copy)
  const name = copy.metadata.name.slice(0, -PRIMARY.length)
  return required(facts.get(kindOf<T>(copy), namespace, name), `${kind} ${name} in ${namespace}`)
}

/** Writes the primary's autoscaler for now, and where the next promotion will take those fields from. */
function lasting(facts: Facts, step: PatchStep, original: Edits = step.edits): Step[] {
  const canary = readCanary(facts, step.object)
  const overridden = Object.keys(BOUNDS).filter((path) => valueAt(canary, `${OVERRIDES}/${BOUNDS[path]}`) !== undefined)
  const overrides = overridden.filter((path) => path in step.edits)
  const copied = Object.entries(original).filter(([path]) => path.startsWith('/spec/') && !overridden.includes(path))
  return [
    {
      verb: 'patch',
      object: canary,
      edits: Object.fromEntries(overrides.map((path) => [`${OVERRIDES}/${BOUNDS[path]}`, step.edits[path]])),
    },
    { verb: 'patch', object: readOriginal(facts, step.object), edits: Object.fromEntries(copied) },
    { ...step, ownersAgree: true },
  ]
}

/** What of a pod template Flagger copies unchanged: it renames Secrets and ConfigMaps. */
function describeContainers({ spec }: Workload): unknown {
  const containers = spec?.template.spec?.containers.map(({ name, image, env }) => ({
    name,
    image,
    env: env?.map((variable) => ({ name: variable.name })),
  }))
  return { spec: { template: { spec: { containers } } } }
}

export const flagger: Owner = {
  reads: [CANARY],
  servedBy: findPrimary,

  scale(question) {
    const { facts, chain, wish } = question
    const primary = chain[0].object
    if (!isKind(primary, DEPLOYMENT) || !canaryName(primary)) return undefined
    const redirect = scaleItself(question, primary)
    const steps = redirect.steps.flatMap((step): Step[] => {
      if (step.verb !== 'patch' || !canaryName(step.object)) return [step]
      return isKind(step.object, DEPLOYMENT) ? [{ ...step, ownersAgree: true }] : lasting(facts, step)
    })
    // Without an autoscaler, a promotion gives the primary the count of the version under test.
    const target = readOriginal(facts, primary)
    const follows = !isIdleDeployment(target) && !readCanary(facts, primary).spec?.autoscalerRef
    const count = redirect.expect.find((check) => check.type === 'rollout')?.replicas
    const along =
      follows && typeof count === 'number' && count > 0
        ? [{ ...countStep(facts, { object: target, path: REPLICAS }, count), ownersAgree: true, transient: true }]
        : []
    const effects = wish === 'stop' ? [`A release of ${nameOf(target)} that Flagger promotes may start it again.`] : []
    return joinRedirects({ ...redirect, steps }, { steps: along, effects })
  },

  keeper({ facts, hpa }) {
    if (!hpa || !canaryName(hpa)) return undefined
    return {
      object: hpa,
      spec: hpaSpec(hpa),
      fixed: {},
      unremovable: `Flagger makes ${nameOf(hpa)} again. Take autoscalerRef out of Canary ${canaryName(hpa)} first.`,
      write: (spec) =>
        joinRedirects({
          steps: lasting(facts, patchHpa(hpa, spec), patchHpa(readOriginal<Hpa>(facts, hpa), spec).edits),
        }),
    }
  },

  handOver({ facts, workload, hpa }) {
    if (!canaryName(workload)) return undefined
    const canary = readCanary(facts, workload)
    if (canary.spec?.autoscalerRef) return {}
    const message = `Flagger sets the count of ${nameOf(workload)} at each promotion, until ${nameOf(canary)} names an autoscaler in autoscalerRef.`
    return hpa ? {} : { warnings: [consent('flagger', message)] }
  },

  /** For a target that has no primary yet. */
  contest(facts, { object, edits, ownersAgree }) {
    if (!isKind(object, DEPLOYMENT) || !(REPLICAS in edits) || ownersAgree) return undefined
    const canaries = ifReadable(facts.list(CANARY, object.metadata.namespace ?? '')) ?? []
    const warnings = canaries
      .filter(({ spec }) => names(spec?.targetRef, object))
      .map((canary) =>
        consent(
          'flagger',
          `Flagger ${nameOf(canary)} targets ${nameOf(object)}, and sets its count at each release and to 0 afterwards. The pods that serve are those of ${nameOf(object)}${PRIMARY}.`,
        ),
      )
    return { warnings }
  },

  deliver(facts, primary) {
    if (!canaryName(primary)) return undefined
    const [canary, target] = [refOf(readCanary(facts, primary)), readOriginal(facts, primary)]
    const waiting = `Waiting for Flagger to analyse and promote ${nameOf(target)}.`
    const failed = {
      object: canary,
      holds: { status: { phase: 'Failed' } },
      message: 'Flagger’s last analysis failed.',
    }
    return {
      holder: target,
      history: target,
      outcome: (released) => ({
        effects: [`Flagger tests this version, and copies it to ${nameOf(primary)} if it passes.`],
        expect: [
          { type: 'holds', object: refOf(primary), holds: describeContainers(released), waiting, blocked: [failed] },
          { type: 'rollout', object: refOf(primary), afterGeneration: primary.metadata.generation },
          { type: 'holds', object: canary, holds: { status: { phase: 'Succeeded' } }, waiting },
        ],
      }),
    }
  },
}
