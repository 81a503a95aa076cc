import { ANNOTATIONS, kindAndName } from '@/lib/core/features/exposure/annotations'
import { findDnsRecords } from '@/lib/core/features/exposure/certificate-status'
import { chooseGateway, gatewayId } from '@/lib/core/features/exposure/gateways'
import type { EntryOptions } from '@/lib/core/features/exposure/inputs'
import { read, type SwapMemo } from '@/lib/core/features/exposure/swap'
import { GATEWAY, type Gateway, HTTP_ROUTE, type HttpRoute, INGRESS, type Ingress } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { type Check, consent, notice, type Plan, type Step, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { assess, draftsOf } from './assess'
import { type GatewayMemo, prepareGateway } from './gateway-steps'
import { type Draft, GRPC_ROUTE, TLS_ROUTE } from './kinds'
import { attach } from './listeners'
import { toWarning } from './loss'
import { idOf, listCanaries, listPrimaries, type Nginx, readNginx } from './nginx-class'
import { readSettings } from './nginx-settings'
import { dnsNotes, renewalLosses } from './other-annotations'
import { makeObjects, servedCheck } from './route-objects'
import { readFeatures } from './support'
import { toManifest } from '@/lib/core/model/fields'
import { holds } from '@/lib/core/model/kept'

export interface MoveOptions {
  gateway?: EntryOptions['gateway']
  keep?: boolean
  samples?: string[]
  together?: string[]
}

export type MoveMemo = SwapMemo & { gateway?: GatewayMemo }

/** The routes that an earlier move made of this Ingress. */
export function listSuccessors(facts: Facts, ingress: KubeObject): HttpRoute[] {
  return [HTTP_ROUTE, GRPC_ROUTE, TLS_ROUTE]
    .flatMap((kind) => (ifReadable(facts.list(kind, ingress.metadata.namespace!)) ?? []) as HttpRoute[])
    .filter(({ metadata }) => metadata.annotations?.[ANNOTATIONS.madeFrom] === kindAndName(ingress))
}

/** Unless another is named: the one that its routes are on already, or else its namespace's own. */
export function gatewayFor(facts: Facts, ingress: Ingress, named: MoveOptions['gateway']): Gateway {
  const { namespace } = refOf(ingress)
  const parent = listSuccessors(facts, ingress)[0]?.spec?.parentRefs?.[0]
  const [own, second] = ifReadable(facts.list(GATEWAY, namespace)) ?? []
  const usual = parent ? `${parent.namespace ?? namespace}/${parent.name}` : own && !second ? gatewayId(own) : undefined
  return chooseGateway(facts, namespace, named ?? usual)
}

/** A canary has no rules of its own, and moves with the Ingress whose traffic it shares. */
export function primaryOf({ servers, ingress }: Nginx & { ingress: Ingress }): Ingress {
  const [primary] = readSettings(ingress).canary ? listPrimaries(servers, ingress) : [ingress]
  if (primary) return primary
  throw new Problem(
    409,
    'nothing-carries-over',
    `${nameOf(ingress)} is a canary of no Ingress that you can see, so nginx sends it nothing.`,
  )
}

function draftsTogether(facts: Facts, ids: string[], gateway: Gateway): Draft[] {
  return ids.flatMap((id) => {
    const [namespace, name] = id.split('/') as [string, string]
    const nginx = readNginx(facts, required(facts.get(INGRESS, namespace, name), `Ingress ${id}`))
    return nginx ? draftsOf(facts, nginx, [nginx.ingress], gateway) : []
  })
}

function describeAddresses(facts: Facts, ingress: Ingress, gateway: Gateway): string {
  const name = (values: string[] = []): string => listed(values) || 'no address that is known yet'
  const before = name(findDnsRecords(facts, ingress).map(({ value }) => value))
  return `DNS must move from ${before} (nginx) to ${name(gateway.status?.addresses?.map(({ value }) => value))} (Gateway ${gatewayId(gateway)}).`
}

function listDoubts(
  facts: Facts,
  { partial }: Nginx,
  gateway: Gateway,
  staying: Ingress[],
  routes: ReturnType<typeof makeObjects>['routes'],
): Warning[] {
  const extended = routes.some(({ spec }) => spec!.rules.some(({ filters, timeouts }) => filters ?? timeouts))
  const doubts: [unknown, string, string][] = [
    [
      staying.length,
      'shared-host',
      `${listed(staying.map(idOf))} also serves this host. Move that too before DNS moves. The table takes it to be moved.`,
    ],
    [
      partial,
      'unseen-entry-points',
      'You may not list Ingresses across the cluster. One in another namespace with the same host would change what nginx does.',
    ],
    [
      extended && !readFeatures(facts, gateway),
      'unchecked-class',
      `The class of Gateway ${gatewayId(gateway)} does not say which filters it supports. Try them before DNS moves.`,
    ],
  ]
  return doubts.filter(([applies]) => applies).map(([, code, message]) => notice(code, message))
}

/** Puts the routes of an ingress-nginx Ingress beside it. Unless it is kept, it then goes with its canaries. */
export function planMove(facts: Facts, nginx: Nginx & { ingress: Ingress }, options: MoveOptions): Plan {
  const ingress = primaryOf(nginx)
  const { keep, together = [idOf(ingress)] } = options
  const gateway = gatewayFor(facts, ingress, options.gateway)
  const { drafts, policy, losses, samples, neighbours } = assess(facts, nginx, ingress, gateway, options.samples)
  const { routes, policies } = makeObjects(facts, ingress, gateway, attach(facts, gateway, drafts), policy)
  const leads = !together.includes(idOf(ingress)) || together[0] === idOf(ingress)
  const others = leads
    ? draftsTogether(
        facts,
        together.filter((id) => id !== idOf(ingress)),
        gateway,
      )
    : []
  const added = prepareGateway(facts, gateway, leads ? attach(facts, gateway, [...drafts, ...others]) : [], [
    idOf(ingress),
    ...together,
  ])

  const fresh = [...policies, ...routes].filter((object) => !read(facts, refOf(object)))
  const outdated = routes.filter(
    (route) => !fresh.includes(route) && !holds(read(facts, refOf(route))!.spec, route.spec),
  )
  const canaries = listCanaries(nginx.servers, ingress).filter(
    (one) => one.metadata.namespace === ingress.metadata.namespace && listPrimaries(nginx.servers, one).length === 1,
  )
  // The one that the intent names goes last, so that a change cut short can be sent again.
  const going = keep
    ? []
    : [...canaries, ingress].sort((a, b) => Number(a === nginx.ingress) - Number(b === nginx.ingress))
  const served = routes.map(servedCheck)
  const staying = neighbours.filter((one) => !together.includes(idOf(one)) && listSuccessors(facts, one).length === 0)
  const [old, made] = [listed([ingress, ...canaries].map(nameOf)), listed(routes.map(nameOf))]
  const memo: MoveMemo = {
    version: 1,
    namespace: ingress.metadata.namespace!,
    made: fresh.map(refOf),
    specs: Object.fromEntries(routes.map(({ metadata, spec }) => [metadata.name, spec])),
    patched: [],
    removed: going.toReversed().map((object) => ({ manifest: toManifest(object) })),
    gateway: added.memo,
  }
  return {
    summary: keep ? `Put ${made} beside ${old}.` : `Replace ${old} with ${made}.`,
    subject: nginx.ingress,
    steps: [
      ...added.steps,
      ...fresh.map((object): Step => ({ verb: 'create', object })),
      ...(keep ? [] : served.map((until): Step => ({ verb: 'wait', until }))),
      ...going.map((object): Step => ({ verb: 'delete', object })),
    ],
    warnings: [
      // Routes that exist were consented to, but a guard may have come since.
      ...losses.filter(({ guard }) => guard || fresh.length > 0).map(toWarning),
      ...renewalLosses(ingress).map((loss) => ({ ...toWarning(loss), needsConsent: !keep })),
      ...outdated.map((route) =>
        consent(
          'changed-since',
          `${nameOf(route)} no longer says what ${nameOf(ingress)} does: one of them was changed. It stays as it is, so the table may not hold.`,
        ),
      ),
      ...added.warnings,
      ...listDoubts(facts, nginx, gateway, staying, routes),
    ],
    effects: [describeAddresses(facts, ingress, gateway), ...added.effects, ...dnsNotes(ingress)],
    expect: [...added.expect, ...served, ...going.map((object): Check => ({ type: 'gone', object: refOf(object) }))],
    undo: { by: 'planner', memo },
    details: { samples },
  }
}
