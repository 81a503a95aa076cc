import { z } from 'zod'
import { appIn } from '@/lib/core/features/apps/app'
import { liveObject } from '@/lib/core/features/changes/undo'
import { expectCount } from '@/lib/core/features/scaling/own-count'
import type { Facts } from '@/lib/core/model/facts'
import { type Hpa, nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import { ask, claimsOn } from '@/lib/core/model/owner'
import {
  type Check,
  consent,
  joinRedirects,
  notice,
  type Plan,
  type Redirect,
  type Warning,
} from '@/lib/core/model/plan'
import { parseInput, Problem } from '@/lib/core/model/problem'
import { withDefaults } from './defaults'
import { createHpa, expectAdopted, newHpa, patchHpa } from './hpa-steps'
import { locate, type Located } from './locate'
import { mistakesIn } from './mistakes'
import type { AutoscaleQuestion, Keeper } from './owner-rules'
import { hpaSpec, hpaSpecSchema, type Spec } from './spec'
import { isSame } from './spec-edits'
import { describeBounds, describeSpec, pods } from './words'
import { readWorkloadContext } from './workload-context'

/** An autoscaler leaves a workload at 0 alone. */
function expectWithin(workload: Workload | undefined, { minReplicas: min = 1, maxReplicas: max }: Spec): Check[] {
  return workload && workload.spec?.replicas !== 0 ? [expectCount(workload, { min, max })] : []
}

function consequences(workload: Workload, spec: Spec, before?: Spec): Partial<Redirect> {
  const { minReplicas = 1, maxReplicas } = spec
  const now = workload.spec?.replicas ?? 1
  if (now === 0 && minReplicas > 0) {
    return {
      warnings: [notice('stopped', `${nameOf(workload)} is at 0, so its autoscaler rests until it is started.`)],
    }
  }
  const next = Math.min(Math.max(now, minReplicas), maxReplicas)
  const shrinks = !before || minReplicas < (before.minReplicas ?? 1) || maxReplicas < before.maxReplicas
  const loses = shrinks && workload.spec?.persistentVolumeClaimRetentionPolicy?.whenScaled === 'Delete'
  const loss = `${nameOf(workload)} deletes the volume of each pod that the autoscaler removes.`
  return {
    effects: next === now ? [] : [`The count goes from ${now} to ${next} at the next check, whatever the load.`],
    warnings: loses ? [consent('data-loss', loss)] : [],
  }
}

/** Whoever else sets the count must let go of it, or be warned about. */
function handOver(question: AutoscaleQuestion): Partial<Redirect> {
  const { facts, chain, workload, hpa } = question
  const answer = ask(facts, (owner) => owner.handOver?.(question))
  if (answer) return answer
  const above = chain[1]?.ref
  if (above && ask(facts, (owner) => owner.scale?.({ ...question, wish: workload.spec?.replicas || 1 }))) {
    const message = `${nameOf(above)} sets the count of ${nameOf(workload)} and would fight an autoscaler. Scale it instead.`
    throw new Problem(409, 'operator-fights', message)
  }
  if (hpa) return {}
  const warnings = claimsOn(facts, workload).map((claim) =>
    consent(
      claim.code,
      `${nameOf(claim)} manages ${nameOf(workload)}. Take its replica count out there, or the two will undo each other.`,
    ),
  )
  const unknown =
    above && `${nameOf(above)} owns ${nameOf(workload)}. If it sets the count, it will fight the autoscaler.`
  return { warnings: unknown ? [consent('unknown-owner', unknown), ...warnings] : warnings }
}

function mistakes({ facts, workload, hpa }: AutoscaleQuestion, spec: Spec, keeper?: Keeper): Warning[] {
  const found = mistakesIn(spec, readWorkloadContext(facts, workload, hpa), {
    metricsFixed: Boolean(keeper && (keeper.fixed.metrics || !spec.metrics)),
  })
  // A new rival stops an autoscaler that works today.
  return found.map((warning) => ({ ...warning, needsConsent: warning.code === 'second-autoscaler' && !hpa && !keeper }))
}

function throughKeeper(keeper: Keeper, spec: Spec): Redirect {
  const unwritten = (['metrics', 'behavior'] as const).filter(
    (part) => keeper.fixed[part] && spec[part] && !isSame(keeper.spec[part], spec[part]),
  )
  const warnings = unwritten.map((part) =>
    notice(`${part}-not-written`, `This leaves the ${part} unchanged. ${keeper.fixed[part]}`),
  )
  return joinRedirects(keeper.write(spec), { warnings })
}

function writeHpa(located: Located, spec: Spec): Partial<Redirect> {
  const step = located.hpa ? patchHpa(located.hpa, spec) : createHpa(located.facts, located.workload!, spec)
  if (!located.workload) {
    const message = `Trimtab cannot see the workload of ${nameOf(located.hpa)}, so the policy is not checked against it.`
    return { steps: [step], warnings: [notice('no-workload', message)] }
  }
  return { steps: [step], expect: [expectAdopted(step.object), ...expectWithin(located.workload, spec)] }
}

function deleteHpa(hpa: Hpa | undefined, workload?: Workload): Partial<Redirect> {
  if (!hpa) return {}
  return {
    steps: [{ verb: 'delete', object: hpa, terraform: `# Remove the resource that makes ${nameOf(hpa)}.\n` }],
    expect: [{ type: 'gone', object: refOf(hpa), uid: hpa.metadata.uid }],
    effects: workload ? [`The count stays at ${pods(workload.spec?.replicas ?? 1)}, whatever the load.`] : [],
  }
}

export function planAutoscale(located: Located, spec: Spec | null): Plan {
  const { facts, hpa, workload } = located
  const question = workload && located
  const keeper = question && ask(facts, (owner) => owner.keeper?.(question))
  const before = keeper?.spec ?? (hpa && hpaSpec(hpa))
  const root = question && appIn(facts, question.chain).root
  const whole = !root || root.metadata.uid === workload?.metadata.uid
  const what = whole ? nameOf(workload ?? hpa.spec!.scaleTargetRef) : `${question.component} of ${nameOf(root)}`
  const common = {
    subject: keeper ? workload! : (hpa ?? workload!),
    undo: { by: 'inverse' as const, expect: before && !keeper?.idle ? expectWithin(workload, before) : [] },
  }

  if (spec === null) {
    if (keeper) throw new Problem(409, 'owned-autoscaler', keeper.unremovable)
    const back = question && ask(facts, (owner) => owner.takeBack?.(question))
    const dip = notice('hand-over-dip', `As its operator lets go again, ${what} drops to 1 pod once.`)
    const undo = { ...common.undo, warnings: back ? [dip] : [] }
    return {
      ...common,
      undo,
      summary: `Stop autoscaling ${what}.`,
      ...joinRedirects(deleteHpa(hpa, workload), back ?? {}),
    }
  }

  if (!keeper?.scalesToZero) parseInput(z.object({ spec: hpaSpecSchema }), { spec })
  const described = keeper && (keeper.fixed.metrics || !spec.metrics) ? describeBounds(spec) : describeSpec(spec)
  // The autoscaler comes first, so that the count is never without an owner.
  const parts = [keeper ? throughKeeper(keeper, spec) : writeHpa(located, spec)]
  const handed = question ? handOver({ ...question, least: spec.minReplicas }) : {}
  if (question) {
    parts.push(handed, { warnings: mistakes(question, spec, keeper) })
    if (!keeper?.idle) parts.push(consequences(question.workload, spec, before))
    if (keeper && !keeper.idle) parts.push({ expect: expectWithin(workload, spec) })
  }
  const plan = { ...common, summary: `Autoscale ${what}: keep ${described}.`, ...joinRedirects(...parts) }
  if (!workload || keeper || (hpa && !handed.steps)) return plan
  const memo: AutoscaleMemo = {
    version: 1,
    workload: refOf(workload),
    hpa: refOf(hpa ?? newHpa(facts, workload, spec)),
    before,
    after: spec,
    replicas: workload.spec?.replicas ?? 1,
  }
  return { ...plan, undo: { by: 'planner', memo } }
}

/** Stored with a change that gave a count to an autoscaler. */
interface AutoscaleMemo {
  version: 1
  workload: ObjectRef
  hpa: ObjectRef
  /** Absent where the change made the HPA. */
  before?: Spec
  after: Spec
  replicas: number
}

/** Takes the count from the autoscaler as a removal does: it stays where the load has put it. */
export function undoAutoscale(stored: unknown, facts: Facts): Plan {
  const memo = stored as AutoscaleMemo
  const hpa = liveObject(facts, memo.hpa) as Hpa | undefined
  const located = locate(facts, hpa ? memo.hpa : memo.workload)
  if (!hpa && located.hpa)
    throw new Problem(
      409,
      'object-replaced',
      `${nameOf(located.hpa)} has since taken the place of ${nameOf(memo.hpa)}. Remove that one instead.`,
    )
  const removal = planAutoscale(located, null)
  const now = located.workload?.spec?.replicas ?? memo.replicas
  const warnings = [
    ...(hpa && !isSame(withDefaults(hpaSpec(hpa)), withDefaults(memo.after))
      ? [consent('changed-since', `${nameOf(hpa)} has been changed since. Undo overwrites that.`)]
      : []),
    ...(now === memo.replicas
      ? []
      : [
          notice(
            'count-stays',
            `${nameOf(memo.workload)} keeps its present ${pods(now)}; it had ${memo.replicas} before. Scale it afterwards if the load allows.`,
          ),
        ]),
  ]
  if (!hpa || !memo.before) return { ...removal, warnings: [...removal.warnings, ...warnings] }
  const back = located.workload && ask(facts, (owner) => owner.takeBack?.(located))
  const restored = joinRedirects({
    steps: [patchHpa(hpa, memo.before), ...(back?.steps ?? [])],
    warnings,
    effects: back?.effects,
  })
  return { ...removal, ...restored }
}
