import { z } from 'zod'
import { appIn } from '@/lib/core/features/apps/app'
import { expectCount } from '@/lib/core/features/scaling/own-count'
import { type Hpa, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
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
import { createHpa, expectAdopted, patchHpa } from './hpa-steps'
import type { Located } from './locate'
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
    return { ...common, summary: `Stop autoscaling ${what}.`, ...joinRedirects(deleteHpa(hpa, workload), back ?? {}) }
  }

  if (!keeper?.scalesToZero) parseInput(z.object({ spec: hpaSpecSchema }), { spec })
  const described = keeper && (keeper.fixed.metrics || !spec.metrics) ? describeBounds(spec) : describeSpec(spec)
  // The autoscaler comes first, so that the count is never without an owner.
  const parts = [keeper ? throughKeeper(keeper, spec) : writeHpa(located, spec)]
  if (question) {
    parts.push(handOver(question), { warnings: mistakes(question, spec, keeper) })
    if (!keeper?.idle) parts.push(consequences(question.workload, spec, before))
    if (keeper && !keeper.idle) parts.push({ expect: expectWithin(workload, spec) })
  }
  return { ...common, summary: `Autoscale ${what}: keep ${described}.`, ...joinRedirects(...parts) }
}
