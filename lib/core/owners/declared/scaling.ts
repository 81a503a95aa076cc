import type { AutoscalingRules } from '@/lib/core/features/autoscaling/owner-rules'
import { findHpas } from '@/lib/core/features/scaling/bounds'
import { canPatch, REPLICAS, volumeLoss } from '@/lib/core/features/scaling/own-count'
import type { ScaleQuestion, ScalingRules } from '@/lib/core/features/scaling/owner-rules'
import { CLEAR_STOPPED_COUNTS, readStoppedCounts, saveStoppedCounts } from '@/lib/core/features/scaling/stopped-counts'
import { readOwnerChain } from '@/lib/core/model/chain'
import { ifReadable } from '@/lib/core/model/facts'
import { isKind } from '@/lib/core/model/kinds'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { ask, type Owner } from '@/lib/core/model/owner'
import {
  type Check,
  consent,
  type Edits,
  joinRedirects,
  notice,
  type Redirect,
  type RolloutCheck,
  type Step,
  type Warning,
} from '@/lib/core/model/plan'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { readScale } from '@/lib/core/model/scale-subresource'
import { listed } from '@/lib/core/model/words'
import { readScalePath } from './crd-schema'
import {
  checkWritable,
  type Declaration,
  describeApp,
  type DescribedApp,
  findApp,
  findPart,
  followedRef,
  isMet,
  listParts,
  type Part,
  readWorkload,
} from './described-app'
import { sumUpPods } from './own-pods'
import type { ScaleDownRule } from './owner-file'

type Counted = Part & { replicas: string }

/** One component for each field: several may share it, as shards do. */
function countedParts({ parts }: DescribedApp): Counted[] {
  return parts.filter(
    (part, index): part is Counted =>
      part.replicas !== undefined && parts.findIndex(({ replicas }) => replicas === part.replicas) === index,
  )
}

/** Where the field is unset, the operator's default shows in what it runs. */
function askedCount(app: DescribedApp, part: Counted): number {
  const running = (): number | undefined => (readWorkload(app, part) ?? sumUpPods(app))?.spec?.replicas
  return Number(valueAt(app.resource, part.replicas) ?? running() ?? 1)
}

/** Whether the kind's `/scale` stands for this count. It need not: a Prometheus's counts shards. */
function isBehindScale(app: DescribedApp, part: Counted): boolean {
  const { facts, declaration, resource } = app
  const served = facts.resource(declaration.file)
  if (!served?.subresources.includes('scale')) return false
  if (part.scale !== undefined) return part.scale
  const path = readScalePath(facts, served)
  if (path) return path === part.replicas
  const count = readScale(facts, refOf(resource))?.spec?.replicas
  const alike = countedParts(app).filter(({ replicas }) => valueAt(resource, replicas) === count)
  return count !== undefined && alike.length === 1 && alike[0]?.replicas === part.replicas
}

function describePart({ parts, resource }: DescribedApp, { name }: Part): string {
  return parts.length > 1 ? `${name} of ${nameOf(resource)}` : nameOf(resource)
}

function findScaleDownRule({ resource }: DescribedApp, { scaleDown }: Part, to: number): ScaleDownRule | undefined {
  return scaleDown?.find(
    ({ below = Infinity, upTo, when, unless }) =>
      to < below &&
      (!upTo || to <= Number(valueAt(resource, upTo) ?? -1)) &&
      (!when || isMet(resource, when)) &&
      !(unless && isMet(resource, unless)),
  )
}

/** Refuses what the operator would refuse, and asks for consent where the file warns. */
function judgeMove(app: DescribedApp, part: Counted, to: number): Warning[] {
  const { resource } = app
  const [what, from] = [describePart(app, part), askedCount(app, part)]
  const refusal = (code: string, message: string): Problem => new Problem(409, code, message, { field: 'replicas' })
  if (to < (part.minimum ?? 0)) throw refusal('below-minimum', `${what} needs at least ${part.minimum}.`)
  const resumeAt = from === 0 && part.resumeAt ? Number(valueAt(resource, part.resumeAt)) : NaN
  if (to > 0 && resumeAt > 0 && to !== resumeAt)
    throw refusal('operator-refuses', `${what} can come back only with the ${resumeAt} that it had. Use Start.`)
  if (to >= from) return []
  const rule = findScaleDownRule(app, part, to)
  if (rule?.refuse) throw refusal('operator-refuses', `${what} cannot go from ${from} to ${to}. ${rule.refuse}`)
  const workload = readWorkload(app, part)
  const volumes = (workload && volumeLoss({ object: workload, path: REPLICAS }, to).warnings) ?? []
  return rule?.warn ? [consent(rule.losesData ? 'data-loss' : 'scale-down', rule.warn), ...volumes] : volumes
}

function expectPods(app: DescribedApp, part: Counted, replicas: RolloutCheck['replicas']): RolloutCheck[] {
  return app.parts
    .filter((other) => other.replicas === part.replicas)
    .map((other) => ({ type: 'rollout', object: followedRef(app, other), replicas }))
}

function chooseParts(app: DescribedApp, { chain, component, wish }: ScaleQuestion): Counted[] | undefined {
  const counted = countedParts(app)
  if (component === 'all') {
    const stoppable = counted.filter(({ minimum }) => !minimum)
    return counted.length === 0 ? undefined : wish === 'stop' && stoppable.length > 0 ? stoppable : counted
  }
  const named = app.parts.find(({ name }) => name === component)
  if (!named && chain[0].object.metadata.uid === app.resource.metadata.uid) {
    const choices = listed([...app.parts.map(({ name }) => name), 'all'], 'disjunction')
    const message = `${nameOf(app.resource)} has no component "${component}". Name ${choices}.`
    throw new Problem(400, 'bad-component', message, { field: 'component' })
  }
  const part = counted.find(({ replicas }) => replicas === named?.replicas)
  return part && [part]
}

/** A lone count is saved as a workload's is. */
function savedKey(app: DescribedApp, part: Counted): string {
  return countedParts(app).length === 1 && !part.each ? 'replicas' : part.name
}

function wantedCount(app: DescribedApp, part: Counted, wish: number | 'stop' | 'start'): [number, Warning[]] {
  if (wish !== 'start') return [wish === 'stop' ? 0 : wish, []]
  const { resource } = app
  const known =
    askedCount(app, part) ||
    Number(part.resumeAt && valueAt(resource, part.resumeAt)) ||
    readStoppedCounts(resource)?.[savedKey(app, part)]
  if (known) return [known, []]
  const least = part.minimum || 1
  const message = `No stop left a count for ${describePart(app, part)}, so it starts with ${least}.`
  return [least, [notice('no-saved-count', message)]]
}

/** An autoscaler that aims at the resource's `/scale` has the say. Its checks move to the pods. */
function askAutoscaler(app: DescribedApp, part: Counted, question: ScaleQuestion): Redirect | undefined {
  if (!isBehindScale(app, part)) return undefined
  const scaled = { object: app.resource, path: part.replicas }
  const answer = ask(app.facts, (owner) => owner.scaleUnder?.(question, scaled))
  if (!answer) return undefined
  const expect = answer.expect.flatMap((check): Check[] =>
    check.type === 'rollout' ? expectPods(app, part, check.replicas) : [check],
  )
  return { ...answer, expect }
}

function scale(app: DescribedApp, question: ScaleQuestion): Redirect | undefined {
  const { facts, resource } = app
  const { wish } = question
  const parts = chooseParts(app, question)
  if (!parts) return undefined
  if (wish === 'inherit')
    throw new Problem(409, 'no-override', `${nameOf(resource)} has counts of its own, so there is nothing to inherit.`)
  checkWritable(app, ...parts.map(({ rule }) => rule.replicas))
  const saved = readStoppedCounts(resource)
  const counts = { ...saved }
  const edits: Edits = {}
  const answers = parts.map((part): Partial<Redirect> => {
    if (part.locked && isMet(resource, part.locked.when))
      throw new Problem(409, 'operator-refuses', `${describePart(app, part)} cannot be scaled here. ${part.locked.why}`)
    const from = askedCount(app, part)
    const [to, guesses] = wantedCount(app, part, wish)
    const warnings = judgeMove(app, part, to)
    if (to || from) counts[savedKey(app, part)] = to || from
    const held = askAutoscaler(app, part, question)
    if (held && (typeof wish === 'number' || countedParts(app).length === 1)) return joinRedirects(held, { warnings })
    if (to !== from) edits[part.replicas] = to
    return { warnings: [...guesses, ...warnings], expect: held?.expect ?? expectPods(app, part, to) }
  })
  const steps: Step[] = []
  if (Object.keys(edits).length > 0) {
    const [only] = parts
    const scaleOnly =
      typeof wish === 'number' &&
      parts.length === 1 &&
      only?.replicas === REPLICAS &&
      isBehindScale(app, only) &&
      !canPatch(facts, resource)
    const memo = wish === 'start' ? CLEAR_STOPPED_COUNTS : wish === 'stop' || saved ? saveStoppedCounts(counts) : {}
    steps.push({
      verb: 'patch',
      object: resource,
      ...(scaleOnly ? { edits, subresource: 'scale' } : { edits: { ...edits, ...memo } }),
    })
  }
  const spared = wish === 'stop' ? app.parts.filter((part) => !parts.some((one) => one.replicas === part.replicas)) : []
  return joinRedirects(
    { steps, effects: spared.map((part) => `${describePart(app, part)} keeps running.`) },
    ...answers,
  )
}

function findCounted(app: DescribedApp | undefined, part: Part | undefined): Counted | undefined {
  return app && countedParts(app).find(({ replicas }) => replicas === part?.replicas)
}

export function declaredScaling(
  declaration: Declaration,
): ScalingRules & AutoscalingRules & Pick<Owner, 'warnOfUndo' | 'podSet'> {
  return {
    scale(question) {
      const app = findApp(question.facts, declaration, question.chain)
      return app && scale(app, question)
    },

    count({ facts, chain, component }) {
      const app = findApp(facts, declaration, chain)
      // A count with no pods to show has only the app's own slider.
      const isBare = ({ workload, pods }: Part): boolean => !workload && !(pods && app && sumUpPods(app))
      const named = app?.parts.find((part) => (component === 'all' ? isBare(part) : part.name === component))
      const part = findCounted(app, named)
      return app && part && { count: askedCount(app, part) }
    },

    podSet(facts, ref, released) {
      const app = declaration.file.components.some(({ pods }) => pods) && describeApp(facts, declaration, ref)
      return app ? sumUpPods(app, released) : undefined
    },

    scaledThrough(facts, workload) {
      const near = [workload, ...(workload.metadata.ownerReferences ?? [])]
      if (!near.some((one) => isKind(one, declaration.file))) return undefined
      const chain = readOwnerChain(facts, workload)
      const app = findApp(facts, declaration, chain)
      const part = findCounted(app, app && findPart(app, chain))
      return app && part && isBehindScale(app, part) ? app.resource : undefined
    },

    handOver({ facts, chain, hpa, least }) {
      const app = findApp(facts, declaration, chain)
      if (!app) return undefined
      const atResource = chain[0].object.metadata.uid === app.resource.metadata.uid
      const part = atResource
        ? countedParts(app).find((one) => isBehindScale(app, one))
        : findCounted(app, findPart(app, chain))
      if (!part || !isBehindScale(app, part)) return undefined
      const aimed = ifReadable(findHpas(facts, app.resource))?.some(
        ({ metadata }) => metadata.uid === hpa?.metadata.uid,
      )
      if (hpa && !aimed) return undefined
      checkWritable(app, part.rule.replicas)
      const what = describePart(app, part)
      const fewest = least ?? 1
      if (fewest < (part.minimum ?? 0))
        throw new Problem(409, 'below-minimum', `${what} needs at least ${part.minimum}.`, {
          field: 'spec.minReplicas',
        })
      const rule = findScaleDownRule(app, part, fewest)
      const why = part.locked && isMet(app.resource, part.locked.when) ? part.locked.why : rule?.refuse
      if (why) throw new Problem(409, 'operator-fights', `${what} cannot be autoscaled here. ${why}`)
      return {
        warnings: rule ? [consent('scale-down', `The autoscaler will remove pods. ${rule.warn}`)] : [],
        effects: [`The autoscaler sets the count on ${nameOf(app.resource)}, and its operator follows.`],
      }
    },

    autoscaledComponent(resource) {
      const parts = isKind(resource, declaration.file) ? listParts(declaration.file, resource) : []
      const counted = parts.filter(({ replicas }) => replicas)
      return counted.length === 1 ? counted[0]?.name : undefined
    },

    // Taking back a rise is a scale-down like any other.
    warnOfUndo(facts, { object, edits }) {
      const app = describeApp(facts, declaration, refOf(object))
      if (!app) return undefined
      checkWritable(app)
      const after = withValues(object, edits)
      return countedParts(app).flatMap((part) => {
        const moved = valueAt(after, part.replicas) !== valueAt(object, part.replicas)
        return moved ? judgeMove(app, part, Number(valueAt(after, part.replicas) ?? (part.minimum || 1))) : []
      })
    },
  }
}
