import { type App, appIn, findWorkload, readServingChain } from '@/lib/core/features/apps/app'
import { type Chain, readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { HPA, isKind } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { joinRedirects, notice, type Plan, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { readScale } from '@/lib/core/model/scale-subresource'
import { readTarget, resolveResource, type Target } from '@/lib/core/model/target'
import { capitalised } from '@/lib/core/model/words'
import { expectedCountChanges, forecastCounts } from './forecast'
import { expectCount, isScalableWorkload, scaleItself } from './own-count'
import type { ScaleQuestion } from './owner-rules'

export interface Scaling extends Pick<ScaleQuestion, 'wish' | 'autoscaler'> {
  target: Target
  component?: string
}

function readSubject(facts: Facts, target: Target): { object: KubeObject; warnings: Warning[] } {
  const resource = resolveResource(facts, target)
  const hidden = facts.get(resource, target.namespace, target.name).gap === 'forbidden'
  const scale =
    hidden &&
    isScalableWorkload(resource) &&
    readScale(facts, { ...target, apiVersion: resource.apiVersion, kind: resource.kind })
  if (scale) {
    const message = `You may scale ${nameOf(scale)} but not read it, so Trimtab cannot tell whether something owns its count.`
    return { object: scale, warnings: [notice('owner-unreadable', message)] }
  }
  const object = readTarget(facts, target)
  const aim = isKind(object, HPA) && (object as Hpa).spec?.scaleTargetRef
  return { object: aim ? readTarget(facts, { ...aim, namespace: target.namespace }) : object, warnings: [] }
}

/** However the component was named, its chain starts at the same object, so the plan is the same. */
function locate(facts: Facts, chain: Chain, app: App, { component: named, wish }: Scaling): [Chain, string] {
  const uid = findWorkload(chain)?.metadata.uid
  const implied = app.components.find(({ workload }) => workload.metadata.uid === uid)
  const whole = wish === 'stop' || wish === 'start'
  const lone = implied?.workload === app.root || app.components.length === 0
  if (named && named !== 'all' && implied && implied.name !== named) {
    const has = lone ? 'has no components' : `is the ${implied.name} component`
    throw new Problem(400, 'bad-component', `${nameOf(implied.workload)} ${has}. Leave "${named}" out.`, {
      field: 'component',
    })
  }
  const component = whole ? 'all' : (named ?? (lone ? 'all' : (implied?.name ?? 'all')))
  const workload = app.components.find(({ name }) => name === component)?.workload
  return [readOwnerChain(facts, workload ?? app.root), component]
}

function summarise({ wish, autoscaler }: Scaling, what: string, from: number | undefined, bounded: boolean): string {
  if (wish === 'stop' || wish === 'start') return `${capitalised(wish)} ${what}.`
  if (wish === 'inherit') return `Clear the override on ${what}.`
  if (bounded) return autoscaler === 'pin' ? `Pin ${what} at ${wish}.` : `Set the minimum of ${what} to ${wish}.`
  return `Scale ${what} ${from === undefined || from === wish ? '' : `from ${from} `}to ${wish}.`
}

/** The one planner behind scale, stop and start. */
export function planScaling(facts: Facts, scaling: Scaling): Plan {
  const { object, warnings } = readSubject(facts, scaling.target)
  const found = readServingChain(facts, object)
  const app = appIn(facts, found)
  const [chain, component] = locate(facts, found, app, scaling)
  const subject = chain[0].object
  const question = { facts, chain, component, wish: scaling.wish, autoscaler: scaling.autoscaler }

  const answer = ask(facts, (owner) => owner.scale?.(question))
  if (!answer && !isScalableWorkload(subject)) {
    const why = subject.kind === 'DaemonSet' ? 'runs one pod on each node' : 'has no replica count that Trimtab knows'
    throw new Problem(409, 'not-scalable', `${nameOf(subject)} ${why}, so it cannot be scaled.`)
  }
  const redirect = answer ?? scaleItself(question, subject)
  const moves = expectedCountChanges(facts, redirect.expect)
  const bounded = redirect.expect.some((check) => check.type === 'rollout' && typeof check.replicas === 'object')
  const what = component === 'all' ? nameOf(app.root) : `${component} of ${nameOf(app.root)}`
  // An operator's workload lags behind the count that it is asked for.
  const asked = component === 'all' ? undefined : ask(facts, (owner) => owner.count?.(question))?.count
  const from = asked ?? (moves.length === 1 ? moves[0]?.from : undefined)
  return {
    summary: summarise(scaling, what, from, bounded),
    subject,
    ...joinRedirects({ warnings }, redirect, forecastCounts(facts, redirect.expect)),
    undo: { by: 'inverse', expect: moves.map(({ workload, from }) => expectBefore(facts, workload, from)) },
  }
}

function expectBefore(facts: Facts, workload: KubeObject, count: number): Plan['expect'][number] {
  const band = count > 0 && ask(facts, (owner) => owner.band?.(facts, workload))
  return expectCount(workload, band ? { min: band.idle ?? band.min, max: band.max } : count)
}
