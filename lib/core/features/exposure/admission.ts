import { readOwnerChain } from '@/lib/core/model/chain'
import { INGRESS, INGRESS_CLASS, ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import {
  type Blocker,
  consent,
  type HoldsCheck,
  notice,
  type PatchStep,
  type Step,
  type Warning,
} from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { listed } from '@/lib/core/model/words'
import { isAmong, readTraffic } from './entry-points'
import { addressOf, loss, type Rule, type Traffic } from './traffic'

/** An entry point that a change makes or edits, as it will be. */
export interface Coming extends Pick<Traffic, 'rules' | 'ingressClass'> {
  ref: ObjectRef
  blocked?: Blocker[]
}

const TO_ROUTES = 'openshift.io/ingress-to-route'
const DEFAULT_CLASS = 'ingressclass.kubernetes.io/is-default-class'
/** A controller that reports at all has done so by then, even one that has to make a cloud load balancer. */
const REPORTED_WITHIN_MS = 10 * 60_000

export function describeComing(facts: Facts, entry: KubeObject): Coming {
  return { ref: refOf(entry), ...readTraffic(facts, entry) }
}

/** What an operator will make of its resource once that is patched. */
export function describeAwaited(
  facts: Facts,
  ref: ObjectRef,
  patch: PatchStep | undefined,
  blocked?: Blocker[],
): Coming {
  const chain = patch && readOwnerChain(facts, withValues(patch.object, patch.edits))
  const managed = chain && ask(facts, (owner) => owner.managedEntry?.({ facts, chain }))
  return { ref, blocked, rules: [], ...managed?.traffic(ref.kind === 'Route' ? 'Route' : 'Ingress', false) }
}

/** A successful write is not admission: each kind reports that in its own way. `after` rules out an earlier verdict. */
export function admissionCheck(object: ObjectRef, after: { host?: string; generation?: number } = {}): HoldsCheck {
  const name = nameOf(object)
  if (object.kind === 'Ingress') {
    const holds = { status: { loadBalancer: { ingress: [{}] } } }
    return { type: 'holds', object, holds, waiting: `Waiting for an ingress controller to take ${name}.` }
  }
  const judge = object.kind === 'Route' ? 'router' : 'Gateway'
  const verdict = (status: string): unknown => ({
    status:
      object.kind === 'Route'
        ? { ingress: [{ host: after.host, conditions: [{ type: 'Admitted', status }] }] }
        : { parents: [{ conditions: [{ type: 'Accepted', status, observedGeneration: after.generation }] }] },
  })
  const blocked = [
    { holds: verdict('False'), message: `The ${judge} has refused ${name}. The app's exposure path shows its reason.` },
  ]
  return {
    type: 'holds',
    object,
    holds: verdict('True'),
    waiting: `Waiting for the ${judge} to admit ${name}.`,
    blocked,
  }
}

/** Whether OpenShift serves an Ingress of this class by making Routes of it. It takes those that have none. */
export function becomesRoutes(facts: Facts, ingressClass: string | undefined): 'yes' | 'maybe' | 'no' {
  if (!facts.resource(ROUTE) || !facts.resource(INGRESS_CLASS)) return 'no'
  const classes = ifReadable(facts.list(INGRESS_CLASS, ''))
  if (!classes) return !ingressClass || ingressClass.startsWith('openshift-') ? 'maybe' : 'no'
  const named = classes.find(({ metadata }) =>
    ingressClass ? metadata.name === ingressClass : metadata.annotations?.[DEFAULT_CLASS] === 'true',
  )
  if (named || ingressClass) return named?.spec?.controller === TO_ROUTES ? 'yes' : 'no'
  const routers = classes.filter(({ spec }) => spec?.controller === TO_ROUTES)
  return routers.length === 0 ? 'no' : routers.length === classes.length ? 'yes' : 'maybe'
}

/** Why OpenShift's route-controller-manager makes no Route for a rule of an Ingress. */
export function whySkipped({ host, match }: Rule): string | undefined {
  return !host ? 'a rule with no host' : match === 'Exact' ? 'an Exact path' : undefined
}

export function servedRules(facts: Facts, { ref, rules, ingressClass }: Coming): Rule[] {
  const skips = ref.kind === 'Ingress' && becomesRoutes(facts, ingressClass) === 'yes'
  return skips ? rules.filter((rule) => !whySkipped(rule)) : rules
}

/** What the API server accepts in an Ingress, and no controller then serves. */
export function warnUnserved(facts: Facts, { ref, rules, ingressClass }: Coming): Warning[] {
  if (ref.kind !== 'Ingress') return []
  const classes = facts.list(INGRESS_CLASS, '')
  const names = ifReadable(classes)?.map(({ metadata }) => metadata.name)
  if (ingressClass && names && !names.includes(ingressClass)) {
    const known = names.length > 0 ? `The cluster has ${listed(names)}.` : 'The cluster has none.'
    return [
      consent(
        'unknown-class',
        `There is no IngressClass ${ingressClass}, so probably nothing will serve ${nameOf(ref)}. ${known}`,
      ),
    ]
  }
  const routes = becomesRoutes(facts, ingressClass)
  const skipped = rules.filter(whySkipped).flatMap((rule) => {
    const why = `OpenShift makes no Route for ${whySkipped(rule)}`
    if (routes === 'yes') return loss(rule.host ? 'path' : 'host', `${addressOf(rule)} is not served: ${why}.`)
    return routes === 'maybe' ? notice('may-be-skipped', `${addressOf(rule)} needs another controller: ${why}.`) : []
  })
  const unchecked = ingressClass && isUnknown(classes)
  return unchecked
    ? [
        ...skipped,
        notice('unchecked-class', `You may not list IngressClasses, so whether ${ingressClass} exists is unknown.`),
      ]
    : skipped
}

/** The Route among `going`, or generated from one of them, that holds a host which `coming` wants. */
function findRival(facts: Facts, { ref, rules }: Coming, going: KubeObject[]): KubeObject | undefined {
  const generated = (ifReadable(facts.list(ROUTE, ref.namespace)) ?? []).filter((route) => isAmong(route, going))
  return [...going.filter(({ kind }) => kind === 'Route'), ...generated].find((route) =>
    readTraffic(facts, route).rules.some((held) =>
      rules.some(
        ({ host, path, tls }) =>
          host === held.host &&
          (path === held.path || [tls, held.tls].some((one) => one?.termination === 'passthrough')),
      ),
    ),
  )
}

function reportsNothing(facts: Facts, { ref, ingressClass }: Coming): boolean {
  const peers = (ifReadable(facts.list(INGRESS, ref.namespace)) ?? []).filter(
    (peer) => readTraffic(facts, peer).ingressClass === ingressClass,
  )
  return (
    peers.every(({ status }) => !status?.loadBalancer?.ingress?.length) &&
    peers.some(({ metadata }) => facts.now - Date.parse(metadata.creationTimestamp ?? '') > REPORTED_WITHIN_MS)
  )
}

/** Holds back the removal of `going` until `coming` is served. Where nothing will say so, it asks instead. */
export function awaitServed(facts: Facts, coming: Coming, going: KubeObject[]): { steps: Step[]; warnings: Warning[] } {
  const { ref, ingressClass, blocked = [] } = coming
  const [name, old] = [nameOf(ref), listed(going.map(nameOf))]
  const admitted = admissionCheck(ref)
  const wait = (until: Partial<HoldsCheck>, warnings: Warning[] = []): { steps: Step[]; warnings: Warning[] } => ({
    steps: [{ verb: 'wait', until: { ...admitted, blocked, ...until } }],
    warnings,
  })
  const unconfirmed = (why: string): Warning[] => [
    consent(
      'unconfirmed-entry-point',
      `${why}, so ${old} goes without proof that ${name} is served. If it is not, the app is offline until you undo.`,
    ),
  ]
  const exists = { holds: {}, waiting: `Waiting for ${name} to be made.` }
  const routed = ref.kind === 'Route' || (ref.kind === 'Ingress' && becomesRoutes(facts, ingressClass) !== 'no')
  const rival = routed && findRival(facts, coming, going)
  if (rival && ref.kind === 'Route') {
    const message = `The router admits ${name} only once ${old} has let go of the host, so requests may fail for a moment.`
    return wait({ holds: { status: { ingress: [{ conditions: [{ type: 'Admitted' }] }] } } }, [
      notice('host-handed-over', message),
    ])
  }
  const certain = becomesRoutes(facts, ingressClass) === 'yes' || isUnknown(facts.list(INGRESS_CLASS, ''))
  if (rival && certain && servedRules(facts, coming).length > 0)
    return wait(exists, unconfirmed(`OpenShift reports nothing on an Ingress while ${nameOf(rival)} holds its host`))
  if (ref.kind === 'Ingress' && reportsNothing(facts, coming))
    return wait(exists, unconfirmed(`No Ingress of this class in ${ref.namespace} has been given an address`))
  return wait({
    waiting: `${admitted.waiting} Until then, ${old} stays. If you find that ${name} works all the same, remove the old one yourself.`,
    blocked: [...blocked, ...(admitted.blocked ?? [])],
  })
}
