import { scaleItself } from '@/lib/core/features/scaling/own-count'
import type { ScaleQuestion, ScalingRules } from '@/lib/core/features/scaling/owner-rules'
import { CLEAR_STOPPED_COUNTS, readStoppedCounts, saveStoppedCounts } from '@/lib/core/features/scaling/stopped-counts'
import { findIn } from '@/lib/core/model/chain'
import { isUnknown, required } from '@/lib/core/model/facts'
import { DEPLOYMENT, HPA } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { consent, type Edits, joinRedirects, notice, type Redirect, type RolloutCheck } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { counted } from '@/lib/core/model/words'
import {
  AWX,
  type Awx,
  AWX_COMPONENTS,
  awxAtLeast,
  type AwxComponent,
  type AwxCounts,
  awxDeployment,
  awxDeploymentRef,
  awxHandsOff,
  awxOperatorVersion,
  awxPods,
  operatorFailure,
  readAwxCounts,
} from './resource'

/** Undefined is the single Deployment of operators before 2.0. */
type Part = AwxComponent | undefined

function chooseParts({ facts, component }: ScaleQuestion, awx: Awx): Part[] {
  const split = awxAtLeast(facts, awx, '2.0.0') !== false
  if (component === 'all' || component === 'server') return split ? [...AWX_COMPONENTS] : [undefined]
  const part = AWX_COMPONENTS.find((name) => name === component)
  if (part && split) return [part]
  const why = part ? 'has one Deployment for web and task; scale all of it' : `always runs one ${component} pod`
  throw new Problem(409, 'fixed-count', `${nameOf(awx)} ${why}.`)
}

/** The counts with those that a stop still holds at 0 put back. A stop leaves no override, so one of 0 is deliberate. */
function resumed(counts: AwxCounts, saved: AwxCounts | undefined): AwxCounts {
  if (!saved || counts.replicas !== 0) return counts
  return {
    replicas: saved.replicas,
    web_replicas: counts.web_replicas ?? saved.web_replicas,
    task_replicas: counts.task_replicas ?? saved.task_replicas,
  }
}

/** The counts to leave in the spec, and what else goes into the same patch. */
function wanted({ facts, wish, component }: ScaleQuestion, awx: Awx): [AwxCounts, Edits] {
  const [now, saved] = [readAwxCounts(awx), readStoppedCounts(awx)]
  const managed = AWX_COMPONENTS.filter((part) => !awxHandsOff(facts, awx, part))
  const runs = (counts: AwxCounts): boolean => managed.some((part) => awxPods(counts, part, true) > 0)
  const save = (counts: AwxCounts): Edits => saveStoppedCounts({ ...resumed(counts, saved) })
  if (wish === 'stop') return runs(now) ? [{ replicas: 0 }, save(now)] : [now, {}]
  if (wish === 'start') {
    if (runs(now)) return saved && now.replicas === 0 ? [resumed(now, saved), CLEAR_STOPPED_COUNTS] : [now, {}]
    return [saved && runs(saved) ? saved : { replicas: now.replicas || 1 }, CLEAR_STOPPED_COUNTS]
  }
  const own = component === 'web' || component === 'task' ? `${component}_replicas` : undefined
  const count = wish === 'inherit' ? undefined : wish
  const next = own ? { ...now, [own]: count } : { replicas: count ?? now.replicas }
  // Saved counts follow each later one, so that Start never goes back past the last that ran.
  const last = [next, now].find(runs)
  return [next, saved && last ? save(last) : {}]
}

function outcome({ facts, wish }: ScaleQuestion, awx: Awx, counts: AwxCounts, part: Part): Partial<Redirect> {
  const zeroIsZero = awxAtLeast(facts, awx, '2.5.0')
  const asked = awxPods(counts, part, true)
  const replicas = awxPods(counts, part, zeroIsZero !== false)
  const check: RolloutCheck = {
    type: 'rollout',
    object: awxDeploymentRef(awx, part),
    replicas,
    blocked: [operatorFailure(awx)],
  }
  const deployment = awxDeployment(facts, awx, part)
  const band = deployment && ask(facts, (owner) => owner.band?.(facts, deployment))
  const warnings = []
  if (replicas !== asked) {
    const operator = `AWX operator ${awxOperatorVersion(facts, awx) ?? 'before 2.5.0'} reads 0 as unset`
    if (wish === 'stop') {
      throw new Problem(
        409,
        'cannot-stop',
        `${operator}, so it cannot stop ${nameOf(awx)}. Upgrade it to 2.5.0 or later.`,
      )
    }
    check.shortfall = `${operator}, so ${counted(replicas, `${part ?? 'AWX'} pod`)} will keep running.`
    warnings.push(notice('zero-means-unset', `${check.shortfall} A real 0 needs operator 2.5.0.`))
  } else if (asked === 0 && zeroIsZero === undefined) {
    warnings.push(
      notice('operator-version-unknown', 'The operator’s version is unknown. Before 2.5.0 it reads 0 as unset.'),
    )
  }
  if (band && replicas > 0) {
    const message = `${nameOf(band.by)} also sets this count, and the two will fight. Hand the count over, or remove it.`
    warnings.push(consent('autoscaler-fights', message))
  }
  const slow =
    'With no web pod, the operator’s run waits about 5 minutes and reports a failure; later edits wait for it.'
  const effects = part === 'web' && replicas === 0 ? [slow] : []
  if (replicas > 0 && isUnknown(facts.list(HPA, check.object.namespace))) {
    effects.push('Trimtab cannot list autoscalers as you. One that targets these pods would fight the operator.')
  }
  return { warnings, expect: [check], effects }
}

function throughOperator(question: ScaleQuestion, awx: Awx, parts: Part[]): Redirect {
  const [counts, more] = wanted(question, awx)
  const edits = {
    // Operators 0.6 to 0.9 prefixed every field.
    [awx.spec?.tower_replicas === undefined ? '/spec/replicas' : '/spec/tower_replicas']: counts.replicas,
    '/spec/web_replicas': counts.web_replicas,
    '/spec/task_replicas': counts.task_replicas,
  }
  const guessed = more === CLEAR_STOPPED_COUNTS && !readStoppedCounts(awx)
  return joinRedirects(
    { steps: [{ verb: 'patch', object: awx, edits: { ...edits, ...more } }] },
    ...parts.map((part) => outcome(question, awx, counts, part)),
    {
      warnings: guessed
        ? [notice('no-saved-count', `No stop left counts on ${nameOf(awx)}, so it starts with ${counts.replicas}.`)]
        : [],
    },
    { effects: question.wish === 'stop' ? ['Postgres keeps running.'] : [] },
  )
}

/** With the operator's hands off, the Deployment or its autoscaler is the true owner. */
function pastOperator(question: ScaleQuestion, awx: Awx, part: Part, flag: string): Redirect {
  const { namespace, name } = awxDeploymentRef(awx, part)
  const deployment = required(question.facts.get(DEPLOYMENT, namespace, name), `Deployment ${name} in ${namespace}`)
  const redirect = scaleItself(question, deployment)
  const ignored = `${flag} is false on ${nameOf(awx)}, so its operator ignores ${part ? `${part}_replicas` : 'replicas'}`
  return joinRedirects(
    { ...redirect, steps: redirect.steps.map((step) => ({ ...step, ownersAgree: true })) },
    { warnings: [notice('operator-hands-off', `${ignored}. ${nameOf(deployment)} or its autoscaler has the say.`)] },
  )
}

export const awxScaling: ScalingRules = {
  scale(question) {
    const awx = findIn(question.chain, AWX)
    if (!awx) return undefined
    if (awx.spec?.idle_deployment === true) {
      throw new Problem(
        409,
        'idle',
        `${nameOf(awx)} has idle_deployment set, which holds every count at 0. Clear that first.`,
      )
    }
    const parts = chooseParts(question, awx).map((part) => ({ part, flag: awxHandsOff(question.facts, awx, part) }))
    const managed = parts.filter(({ flag }) => !flag).map(({ part }) => part)
    return joinRedirects(
      managed.length > 0 ? throughOperator(question, awx, managed) : {},
      ...parts.map(({ part, flag }) => (flag ? pastOperator(question, awx, part, flag) : {})),
    )
  },

  settle(question) {
    const awx = findIn(question.chain, AWX)
    if (!awx) return undefined
    const part = AWX_COMPONENTS.find((name) => name === question.component)
    const flag = awxHandsOff(question.facts, awx, part)
    return flag ? pastOperator(question, awx, part, flag) : outcome(question, awx, readAwxCounts(awx), part)
  },

  count({ facts, chain, component }) {
    const awx = findIn(chain, AWX)
    if (!awx) return undefined
    const counts = readAwxCounts(awx)
    if (component === 'all') return { count: counts.replicas ?? 1 }
    const part = AWX_COMPONENTS.find((name) => name === component)
    if (!part || awxHandsOff(facts, awx, part)) return undefined
    const source = counts[`${part}_replicas`] === undefined ? 'inherited' : 'overridden'
    return { count: awxPods(counts, part, true), source }
  },
}
