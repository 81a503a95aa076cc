import { appIn } from '@/lib/core/features/apps/app'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { type Check, joinRedirects, type PatchStep, type Redirect, type Step } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { canPatch, currentCount, expectCount, REPLICAS, scaleItself } from './own-count'
import type { ScaleQuestion, Wish } from './owner-rules'
import { followCount, STOPPED_COUNTS } from './stopped-counts'

function isSame(object: KubeObject, { kind, namespace, name }: ObjectRef): boolean {
  return object.kind === kind && object.metadata.name === name && object.metadata.namespace === namespace
}

/** The cluster as it will be once these patches are written, and before any controller acts on them. */
function afterPatches(facts: Facts, patches: PatchStep[]): Facts {
  const patched = <T extends KubeObject>(object: T): T =>
    patches.reduce((next, step) => (isSame(next, refOf(step.object)) ? withValues(next, step.edits) : next), object)
  return {
    ...facts,
    get(kind, namespace, name, subresource) {
      const read = facts.get(kind, namespace, name, subresource)
      return read.gap ? read : { value: patched(read.value) }
    },
    list(kind, namespace, selectors) {
      const read = facts.list(kind, namespace, selectors)
      return read.gap ? read : { value: read.value.map(patched) }
    },
  }
}

function questionFor(facts: Facts, workload: KubeObject, wish: Wish): ScaleQuestion {
  const chain = readOwnerChain(facts, workload)
  const { root, components } = appIn(facts, chain)
  const own = components.find((part) => part.workload !== root && isSame(part.workload, refOf(workload)))
  return { facts, chain, wish, component: own?.name ?? 'all' }
}

/** Puts a count back on the object itself, unless someone else has the say by now. */
function recount(facts: Facts, step: PatchStep): Redirect {
  const { object, edits } = step
  const [now, to] = [currentCount({ object, path: REPLICAS }), Number(edits[REPLICAS] ?? 1)]
  if (now === to) return joinRedirects({ steps: [step], expect: [expectCount(object, to)] })
  const question = questionFor(facts, object, to)
  const operated = question.component !== 'all' && ask(facts, (owner) => owner.count?.(question))
  const redirected = operated && ask(facts, (owner) => owner.scale?.(question))
  if (redirected) return redirected

  const today = scaleItself({ ...question, wish: to === 0 ? 'stop' : now === 0 ? 'start' : to }, object)
  const direct = today.steps.find((other): other is PatchStep => other.verb === 'patch' && other.object === object)
  if (!direct || today.steps.length > 1) return today
  const saved = to === 0 && canPatch(facts, object) ? followCount(withValues(object, edits), now) : {}
  const subresource = Object.keys(saved).length > 0 ? undefined : step.subresource
  return {
    steps: [{ ...step, edits: { ...edits, ...saved }, subresource, transient: direct.transient }],
    warnings: today.warnings.filter(({ code }) => code !== 'no-saved-count'),
    effects: today.effects,
    expect: direct.transient ? today.expect : [expectCount(object, to)],
  }
}

/** Where a workload's count ends once its owner's fields are put back. Other fields of that owner may have moved. */
function resettle(after: Facts, patches: PatchStep[], check: Check): Partial<Redirect> {
  const kept = { expect: [check] }
  if (check.type !== 'rollout' || check.replicas === undefined) return kept
  // Putting saved counts back moves no pod.
  if (patches.every(({ edits }) => Object.keys(edits).every((path) => path === STOPPED_COUNTS))) return {}
  const workload = ifReadable(after.get(kindOf(check.object), check.object.namespace, check.object.name))
  if (!workload) return kept
  const { replicas } = check
  const question = questionFor(after, workload, typeof replicas === 'number' ? replicas : replicas.min)
  const written = question.chain.slice(1).some(({ ref }) => patches.some(({ object }) => isSame(object, ref)))
  const settled = written ? ask(after, (owner) => owner.settle?.(question)) : undefined
  if (settled) return settled
  const band = typeof replicas === 'object' && !written && ask(after, (owner) => owner.band?.(after, workload))
  return band ? { expect: [{ ...check, replicas: { min: band.idle ?? band.min, max: band.max } }] } : kept
}

function replan(facts: Facts, patches: PatchStep[], expect: Check[]): Required<Redirect> {
  const isCount = (step: PatchStep): boolean => REPLICAS in step.edits && isExpected(step) && !step.transient
  const isExpected = ({ object }: PatchStep): boolean => expect.some((check) => isSame(object, check.object))
  const counts = patches.filter(isCount)
  const others = patches.filter((step) => !isCount(step))
  const after = afterPatches(facts, others)
  const isRecounted = (check: Check): boolean =>
    check.type === 'rollout' &&
    check.replicas !== undefined &&
    counts.some(({ object }) => isSame(object, check.object))
  return joinRedirects(
    ...patches.map((step) => (isCount(step) ? recount(after, step) : { steps: [step] })),
    ...expect.filter((check) => !isRecounted(check)).map((check) => resettle(after, patches, check)),
  )
}

/** The steps and checks of an undo, with each count put to those who own it today. */
export function replanCounts(facts: Facts, steps: Step[], expect: Check[]): Required<Redirect> {
  const patches = steps.filter((step) => step.verb === 'patch')
  // An undo that makes or deletes objects, such as an autoscaler, decides for itself who owns the count.
  if (patches.length < steps.length) return joinRedirects({ steps, expect })
  try {
    return replan(facts, patches, expect)
  } catch (error) {
    if (!isProblem(error) || error.code !== 'under-autoscaler') throw error
    const names = [...new Set(expect.map(({ object }) => nameOf(object)))].join(', ')
    const message = `An autoscaler now has the count of ${names}, so undo cannot put it back. Scale it instead: ${error.message}`
    throw new Problem(409, error.code, message, { cause: error })
  }
}
