import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { warnOfNodeFit } from '@/lib/core/features/deploy/node-fit'
import type { ReleaseRules } from '@/lib/core/features/deploy/owner-rules'
import { warnOfMissing } from '@/lib/core/features/deploy/references'
import type { ReleaseSettings } from '@/lib/core/features/deploy/release-fields'
import { SERVICE_TYPES } from '@/lib/core/features/exposure/inputs'
import { planServiceType } from '@/lib/core/features/exposure/plan-service-type'
import { isScalableWorkload, REPLICAS } from '@/lib/core/features/scaling/own-count'
import { planScaling } from '@/lib/core/features/scaling/plan-scaling'
import { describeReplacement } from '@/lib/core/features/scaling/replacement'
import { countSchema } from '@/lib/core/features/scaling/slider-range'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { changedFields, isBookkeeping } from '@/lib/core/model/fields'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { ask, claimsOn } from '@/lib/core/model/owner'
import {
  type Check,
  type Edits,
  joinRedirects,
  notice,
  type PatchStep,
  type Plan,
  type Redirect,
  type Step,
  type Undo,
} from '@/lib/core/model/plan'
import { dotted, pointerKeys, valueAt, withValues } from '@/lib/core/model/pointer'
import { isProblem, parseInput } from '@/lib/core/model/problem'
import { hasHidden, redactField } from '@/lib/core/model/redact'
import { changedVariables } from '@/lib/core/model/variables'
import { listed, matchWord } from '@/lib/core/model/words'
import { ROLLOUT } from '@/lib/core/model/workload-kinds'
import { z } from 'zod'
import { isConfig, reachUsers } from './config-users'
import { keepsRevisions, type PastWrite, revisionAt } from './earlier-env'
import { findFieldManagers } from './field-managers'

// Free edits of one object, each taken to its field's true owner. Both `edit` and `revert` end here.

export interface EditOptions {
  autoscaler?: 'pin' | 'min'
  /** Restarts the users of a ConfigMap or Secret, and names that restart. */
  restartAt?: string
}

/** What an undo needs where putting the fields back is not enough. */
export interface EditMemo extends PastWrite {
  target: ReturnType<typeof refOf>
  restart?: boolean
}

/** Some of the edits, planned by the feature that knows their owners. */
interface Taken {
  paths: string[]
  plan: Partial<Redirect>
}

const CONTAINER_FIELD = /^(\/spec\/template\/spec\/containers\/\d+)\/(.+)$/
const SETTINGS: Record<string, keyof ReleaseSettings> = {
  image: 'image',
  'resources/requests/cpu': 'cpu',
  'resources/requests/memory': 'memory',
  'resources/limits/cpu': 'cpuLimit',
  'resources/limits/memory': 'memoryLimit',
}

/** An owner that does not know how to set a field leaves it to a direct write, which the review warns of. */
function unlessRefused(plan: () => Taken | undefined): Taken | undefined {
  try {
    return plan()
  } catch (error) {
    if (isProblem(error) && error.status === 409) return undefined
    throw error
  }
}

function takeCount(facts: Facts, object: KubeObject, edits: Edits, { autoscaler }: EditOptions): Taken | undefined {
  if (!isScalableWorkload(object) || !(REPLICAS in edits)) return undefined
  const wish = parseInput(z.object({ spec: z.object({ replicas: countSchema }) }), {
    spec: { replicas: edits[REPLICAS] ?? 1 },
  }).spec.replicas
  return { paths: [REPLICAS], plan: planScaling(facts, { target: refOf(object), wish, autoscaler }) }
}

function takeServiceType(facts: Facts, object: KubeObject, edits: Edits): Taken | undefined {
  const to = isKind(object, SERVICE) && matchWord(SERVICE_TYPES, edits['/spec/type'])
  if (!to || !object.metadata.ownerReferences?.length) return undefined
  return { paths: ['/spec/type'], plan: planServiceType(facts, { target: refOf(object), to }) }
}

function takeRelease(facts: Facts, object: KubeObject, edits: Edits): Taken | undefined {
  const settable = Object.keys(edits).flatMap((path) => {
    const [, container, field = ''] = CONTAINER_FIELD.exec(path) ?? []
    // An operator's setting is for a workload's first container.
    return container?.endsWith('/0') && Object.hasOwn(SETTINGS, field) ? { path, setting: SETTINGS[field]! } : []
  })
  if (settable.length === 0) return undefined
  const settings = Object.fromEntries(
    settable.map(({ path, setting }) => [setting, edits[path] === undefined ? null : String(edits[path])]),
  )
  const plan = ask(facts, (owner: ReleaseRules) => owner.release?.(facts, readOwnerChain(facts, object), settings))
  return plan && { paths: settable.map(({ path }) => path), plan }
}

/** One write to an object, so that a new image and a new count make one rollout. */
function mergeSteps(steps: Step[]): Step[] {
  return steps.reduce<Step[]>((merged, step) => {
    const index = merged.findIndex(
      (other) =>
        other.verb === 'patch' &&
        step.verb === 'patch' &&
        !step.transient &&
        other.object.metadata.uid === step.object.metadata.uid,
    )
    if (index < 0) return [...merged, step]
    const [first, second] = [merged[index], step] as [PatchStep, PatchStep]
    return merged.with(index, {
      verb: 'patch',
      object: first.object,
      edits: { ...first.edits, ...second.edits },
      ownersAgree: first.ownersAgree && second.ownersAgree,
    })
  }, [])
}

/** Who holds the fields now. One who applies them will put them back, or meet a conflict. */
function hearManagers(facts: Facts, object: KubeObject, paths: string[]): Partial<Redirect> {
  const byManager = new Map<string, { applies: boolean; fields: string[] }>()
  for (const path of paths) {
    const [{ manager = 'trimtab', operation = '' } = {}] = findFieldManagers(object, path)
    const fields = [...(byManager.get(manager)?.fields ?? []), dotted(path)]
    if (manager !== 'trimtab') byManager.set(manager, { applies: operation === 'Apply', fields })
  }
  const claimed = claimsOn(facts, object).length > 0
  return joinRedirects(
    ...[...byManager].map(([manager, { applies, fields }]) =>
      applies && !claimed
        ? {
            warnings: [
              notice(
                'field-conflict',
                `"${manager}" applies ${listed(fields)}. Its next apply will conflict with this, or overwrite it.`,
              ),
            ],
          }
        : { effects: [`"${manager}" last wrote ${listed(fields)}.`] },
    ),
  )
}

function followPods(facts: Facts, object: KubeObject, edits: Edits): Partial<Redirect> {
  const replaces = Object.keys(edits).some((path) => path.startsWith('/spec/template'))
  if (!replaces || !isKind(object, ...WORKLOAD_KINDS, ROLLOUT)) return {}
  const next = withValues(object as Workload, edits)
  const expect: Check[] = [{ type: 'rollout', object: refOf(object), afterGeneration: object.metadata.generation }]
  try {
    const warnings = [...warnOfNodeFit(facts, next), ...warnOfMissing(facts, next, [])]
    const delivery = ask(facts, (owner: ReleaseRules) => owner.deliver?.(facts, object as Workload))
    return joinRedirects(delivery?.outcome(next) ?? { ...describeReplacement(facts, next), expect }, { warnings })
  } catch (error) {
    // Typed YAML can have any shape, and the dry run says best what is wrong with it.
    if (error instanceof TypeError) return { expect }
    throw error
  }
}

function planUndo(facts: Facts, object: KubeObject, edits: Edits, planned: Redirect, restart: boolean): Undo {
  const fields = changedFields({ verb: 'patch', object, edits }).map((field) => ({
    ...redactField(object.kind, field),
    variables: changedVariables(object, field),
  }))
  const hidden = fields.filter(({ before }) => hasHidden(before))
  const fromRevisions =
    keepsRevisions(object) && planned.steps.length === 1 && hidden.every(({ variables }) => variables)
  if (hidden.length > 0 ? fromRevisions : restart) {
    const writtenAt = new Date(facts.now).toISOString()
    const memo: EditMemo = { target: refOf(object), fields, writtenAt, revision: revisionAt(object), restart }
    return { by: 'planner', memo }
  }
  const rolled = planned.expect.flatMap((check) => (check.type === 'rollout' ? check.object : []))
  return { by: 'inverse', expect: rolled.map((ref) => ({ type: 'rollout', object: ref })) }
}

export function planEdits(facts: Facts, object: KubeObject, edits: Edits, options: EditOptions): Omit<Plan, 'summary'> {
  const taken = [
    takeCount(facts, object, edits, options),
    unlessRefused(() => takeServiceType(facts, object, edits)),
    unlessRefused(() => takeRelease(facts, object, edits)),
  ].filter((part) => part !== undefined)
  const direct = Object.fromEntries(
    Object.entries(edits).filter(([path]) => !taken.some(({ paths }) => paths.includes(path))),
  )
  const paths = Object.keys(direct)
  const redirected = taken.flatMap(({ paths: moved, plan }) => {
    const owner = plan.steps?.find((step) => step.verb === 'patch')?.object
    const elsewhere = owner && owner.metadata.uid !== object.metadata.uid
    return elsewhere ? `${nameOf(owner)} owns ${listed(moved.map(dotted))}, so that is written there.` : []
  })
  const keys = paths.flatMap((path) => (/^\/(data|binaryData)\//.test(path) ? pointerKeys(path)[1]! : []))
  const restartAt = isConfig(object) ? options.restartAt : undefined
  const planned = joinRedirects(
    { steps: paths.length > 0 ? [{ verb: 'patch', object, edits: direct }] : [], effects: redirected },
    ...taken.map(({ plan }) => plan),
    hearManagers(
      facts,
      object,
      paths.filter((path) => !isBookkeeping({ path })),
    ),
    followPods(facts, object, direct),
    isConfig(object) && (keys.length > 0 || restartAt)
      ? reachUsers(facts, withValues(object, direct), keys, restartAt)
      : {},
  )
  const merged = { ...planned, steps: mergeSteps(planned.steps) }
  return { subject: object, ...merged, undo: planUndo(facts, object, edits, merged, Boolean(restartAt)) }
}

/** "replicas, image and 2 more", for a summary. */
export function nameFields(paths: string[]): string {
  const names = [...new Set(paths.map(nameField))]
  return listed(names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names)
}

function nameField(path: string): string {
  const inner =
    /^.*[cC]ontainers\/\d+(\/.+)$/.exec(path)?.[1] ?? path.replace(/^\/(spec\/template\/spec|spec|metadata)(?=\/)/, '')
  return /^\/(data|binaryData)\/./.test(path) ? pointerKeys(path)[1]! : dotted(inner)
}

/** Whether each list on the way to a path still has the same items in the same places. */
export function isSamePlace(one: unknown, other: unknown, path: string): boolean {
  const names = (root: unknown, list: string): string => {
    const items = valueAt(root, list)
    return Array.isArray(items) ? JSON.stringify(items.map((item) => valueAt(item, '/name'))) : ''
  }
  return [...path.matchAll(/\/\d+(?=\/|$)/g)].every(
    ({ index }) => names(one, path.slice(0, index)) === names(other, path.slice(0, index)),
  )
}
