import { dequal } from 'dequal'
import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { guardClaims } from '@/lib/core/features/deploy/claims-in-use'
import { forecastCounts } from '@/lib/core/features/scaling/forecast'
import { REPLICAS, volumeLoss } from '@/lib/core/features/scaling/own-count'
import { describeReplacement } from '@/lib/core/features/scaling/replacement'
import { STOPPED_COUNTS } from '@/lib/core/features/scaling/stopped-counts'
import { replanCounts } from '@/lib/core/features/scaling/undo-counts'
import type { ChangeRecord, RecordStep } from '@/lib/core/model/change'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { isBookkeeping } from '@/lib/core/model/fields'
import { notKept } from '@/lib/core/model/kept'
import { isKind, kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { consent, type Edits, joinRedirects, notice, type Plan, type Redirect, type Step } from '@/lib/core/model/plan'
import { dotted, isRecord, valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { hasWritten } from '@/lib/core/model/progress'
import { redact } from '@/lib/core/model/redact'
import { readScale } from '@/lib/core/model/scale-subresource'

/** The object as it is now; undefined if it is gone. */
export function liveObject(facts: Facts, ref: ObjectRef): KubeObject | undefined {
  const read = facts.get(kindOf(ref), ref.namespace, ref.name)
  if (read.gap === 'missing') return undefined
  const scale =
    read.gap === 'forbidden' && facts.resource(kindOf(ref))?.subresources.includes('scale') && readScale(facts, ref)
  return scale || required(read, `${nameOf(ref)} in ${ref.namespace}`)
}

function isHollow(value: unknown): boolean {
  return isRecord(value) && Object.values(value).every(isHollow)
}

function restoring(live: KubeObject, { fields, madeParents = [] }: RecordStep): Edits {
  const edits: Edits = Object.fromEntries(fields.map(({ path, before }) => [path, before]))
  const restored = withValues(live, edits)
  const hollow = madeParents.filter((parent) => isHollow(valueAt(restored, parent)))
  const outside = Object.entries(edits).filter(([path]) => !hollow.some((parent) => path.startsWith(`${parent}/`)))
  return Object.fromEntries([...outside, ...hollow.map((parent) => [parent, undefined])])
}

function shown(value: unknown): string {
  return value === undefined ? 'unset' : typeof value === 'object' ? 'different' : JSON.stringify(value)
}

function unpatch(step: RecordStep, live: KubeObject | undefined): Partial<Redirect> {
  const name = nameOf(step.object)
  if (!live || live.metadata.uid !== step.uid) {
    throw new Problem(409, 'object-replaced', `${name} has been deleted since, so there is nothing to put back.`)
  }
  const warnings = step.fields.flatMap((field) => {
    const now = redact(live.kind, valueAt(live, field.path), field.path)
    if (dequal(now, field.after) || dequal(now, field.before)) return []
    if (field.path === STOPPED_COUNTS && now !== undefined) {
      return consent('changed-since', `${name} has newer saved counts for Start: ${String(now)}. Undo overwrites them.`)
    }
    if (isBookkeeping(field)) return []
    return consent(
      'changed-since',
      `${dotted(field.path)} of ${name} has been changed since: it is ${shown(now)} now. Undo overwrites that.`,
    )
  })
  const { subresource, ownersAgree, transient } = step
  const edits = restoring(live, step)
  return joinRedirects(
    { steps: [{ verb: 'patch', object: live, edits, subresource, ownersAgree, transient }], warnings },
    volumeLoss({ object: live, path: REPLICAS }, Number(edits[REPLICAS] ?? Infinity)),
  )
}

function uncreate(step: RecordStep, live: KubeObject | undefined): Partial<Redirect> {
  if (!live || live.metadata.deletionTimestamp || (step.uid && live.metadata.uid !== step.uid)) return {}
  const changed = notKept(step.fields, redact(live.kind, live)).length > 0
  return {
    steps: [{ verb: 'delete', object: live, ownersAgree: step.ownersAgree }],
    warnings: changed
      ? [consent('changed-since', `${nameOf(live)} has been changed since. Undo deletes it as it is.`)]
      : [],
    expect: [{ type: 'gone', object: step.object, uid: live.metadata.uid }],
  }
}

export function invertStep(facts: Facts, step: RecordStep): Partial<Redirect> {
  const live = liveObject(facts, step.object)
  if (step.verb === 'patch') return unpatch(step, live)
  if (step.verb === 'create') return uncreate(step, live)
  if (!live) return { steps: [{ verb: 'create', object: step.manifest as KubeObject, holder: step.sync?.holder }] }
  if (live.metadata.uid === step.uid) return {}
  return { effects: [`There is a new ${nameOf(live)} already, and it is left as it is.`] }
}

/** What would be said of this step if someone asked for it today. */
function describeStep(facts: Facts, step: Step): Partial<Redirect> {
  if (step.verb !== 'patch') return {}
  const { object, edits } = step
  const replaces =
    isKind(object, ...WORKLOAD_KINDS) && Object.keys(edits).some((path) => path.startsWith('/spec/template'))
  return replaces ? describeReplacement(facts, withValues(object as Workload, edits)) : {}
}

/** These describe how things stood at one moment, and are worked out anew for each undo. */
const PASSING = ['changed-since', 'unknown-owner', 'autoscaler-fights', 'autoscaler-unknown']

/** Plans against today's owners, and with the warnings of the change that the undo amounts to. */
export function planUndo(
  change: Pick<ChangeRecord, 'summary' | 'subject' | 'intent' | 'state' | 'steps' | 'expect' | 'warnings' | 'undo'>,
  facts: Facts,
  planOwnUndo: (type: string, memo: unknown) => Plan,
  invert = invertStep,
): Plan {
  const { undo, state, subject } = change
  if (undo.by === 'nothing') throw new Problem(409, 'not-undoable', `This change cannot be undone. ${undo.why}`)
  if (state === 'applying') throw new Problem(409, 'still-applying', 'This change is still being applied. Wait for it.')
  if (state === 'awaiting-merge')
    throw new Problem(409, 'awaiting-merge', 'This change has not been merged. Cancel it instead.')
  if (!hasWritten(change))
    throw new Problem(409, 'nothing-written', 'This change wrote nothing, so there is nothing to undo.')
  const summary = `Undo: ${change.summary}`
  if (undo.by === 'planner') {
    const type = undo.type ?? change.intent.type
    const plan = planOwnUndo(type, undo.memo)
    return { ...plan, summary, undo: plan.undo.by === 'planner' ? { type, ...plan.undo } : plan.undo }
  }
  const written = change.steps.filter((step) => step.verb !== 'wait' && step.state !== 'pending' && !step.derived)
  const inverse = joinRedirects(...written.toReversed().map((step) => invert(facts, step)))
  const counts = replanCounts(facts, inverse.steps, undo.expect ?? [])
  const today = joinRedirects(
    { ...inverse, steps: [] },
    counts,
    ...counts.steps.map((step) => describeStep(facts, step)),
    forecastCounts(facts, counts.expect),
  )
  const fresh = counts.steps.flatMap(
    (step) => (step.verb === 'patch' && ask(facts, (owner) => owner.warnOfUndo?.(facts, step))) || [],
  )
  const stale = [...PASSING, ...fresh.map(({ code }) => code)]
  const stored = (undo.warnings ?? []).filter(({ code }) => !stale.includes(code))
  // Records of format 1 call such a change undoable.
  const lost = change.warnings.some(({ code }) => code === 'data-loss')
    ? [notice('data-gone', 'The data that this change deleted does not come back.')]
    : []
  const { apiVersion, kind, namespace, name } = subject
  return guardClaims(facts, {
    summary,
    subject: ifReadable(facts.get(kindOf(subject), namespace, name)) ?? {
      apiVersion,
      kind,
      metadata: { namespace, name },
    },
    ...joinRedirects(today, { warnings: [...fresh, ...stored, ...lost] }),
    undo: {
      by: 'inverse',
      expect: change.expect,
      warnings: change.warnings.filter(({ needsConsent }) => needsConsent),
    },
  })
}
