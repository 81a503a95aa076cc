import { z } from 'zod'
import { findDnsRecords } from '@/lib/core/features/exposure/certificate-status'
import { gatewayId } from '@/lib/core/features/exposure/gateways'
import { findManagedEntry, planEntryPoint } from '@/lib/core/features/exposure/plan-entry-point'
import { GATEWAY, type Gateway, INGRESS, type Ingress } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { refOf } from '@/lib/core/model/objects'
import { isProblem } from '@/lib/core/model/problem'
import { compareText } from '@/lib/core/model/words'
import { assess, verdictOf } from './assess'
import { annotationLosses } from './annotation-losses'
import type { Loss } from './loss'
import { idOf, readNginx } from './nginx-class'
import { hostsOf } from './nginx-servers'
import { renewalLosses } from './other-annotations'
import { gatewayFor, listSuccessors, primaryOf } from './plan-move'

const rowSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  hosts: z.array(z.string()),
  verdict: z.enum(['exact', 'lossy', 'blocked']),
  losses: z.array(z.object({ code: z.string(), annotation: z.string().optional(), message: z.string() })),
  movable: z.boolean().describe('False where no consent would let it move.'),
  operated: z.boolean().describe('An operator makes it, so it cannot be kept beside a route.'),
  movesWith: z.string().optional().describe('For a canary: the Ingress whose traffic it shares.'),
  gateway: z.string().optional().describe('The one that it was judged for.'),
  addresses: z.array(z.string()),
  beside: z
    .object({ routes: z.array(z.string()), addresses: z.array(z.string()) })
    .optional()
    .describe('Once it has routes.'),
})

export const readinessSchema = z.object({
  ingresses: z.array(rowSchema),
  gateways: z.array(z.string()),
  partial: z.boolean().describe('You may not list the Ingresses of other namespaces, which could share a host.'),
})

export type Readiness = z.infer<typeof readinessSchema>
type Row = Readiness['ingresses'][number]

function judge(facts: Facts, ingress: Ingress, gateway: Gateway | undefined, operated: boolean): Loss[] {
  const nginx = operated ? undefined : readNginx(facts, ingress)
  if (nginx) return [...assess(facts, nginx, primaryOf(nginx), gateway).losses, ...renewalLosses(primaryOf(nginx))]
  if (!gateway) {
    const message =
      'ingress-nginx does not serve it, or an operator makes it. Choose a Gateway to see what it would lose.'
    return [{ code: 'no-gateway', message }, ...annotationLosses(ingress, [])]
  }
  return planEntryPoint(facts, refOf(ingress), 'HTTPRoute', { gateway: gatewayId(gateway) })
    .warnings.filter(({ needsConsent }) => needsConsent)
    .map(({ code, message }) => ({ code, message, guard: /access-control|snippet|rate-limit|firewall/.test(code) }))
}

function attempt<T>(work: () => T): { value?: T; refusal?: Loss } {
  try {
    return { value: work() }
  } catch (error) {
    if (!isProblem(error)) throw error
    return { refusal: { code: error.code, message: error.message, guard: true } }
  }
}

function readRow(facts: Facts, ingress: Ingress, named: string | undefined): Row {
  const { namespace, name } = refOf(ingress)
  const gateway = named ? gatewayFor(facts, ingress, named) : attempt(() => gatewayFor(facts, ingress, undefined)).value
  const operated = Boolean(findManagedEntry(facts, ingress))
  const { value, refusal } = attempt(() => judge(facts, ingress, gateway, operated))
  const losses = value ?? [refusal!, ...annotationLosses(ingress, []).filter(({ guard }) => guard)]
  const nginx = readNginx(facts, ingress)
  const primary = nginx && attempt(() => primaryOf(nginx)).value
  const routes = listSuccessors(facts, ingress)
  const addressesOf = (entry: Parameters<typeof findDnsRecords>[1]): string[] =>
    findDnsRecords(facts, entry).map(({ value }) => value)
  return {
    namespace,
    name,
    hosts: hostsOf(ingress).filter(Boolean),
    verdict: verdictOf(losses),
    losses: losses.map(({ code, annotation, message }) => ({ code, annotation, message })),
    movable: !refusal,
    operated,
    movesWith: primary && idOf(primary) !== idOf(ingress) ? idOf(primary) : undefined,
    gateway: gateway && gatewayId(gateway),
    addresses: addressesOf(ingress),
    beside: routes[0] && { routes: routes.map(({ metadata }) => metadata.name), addresses: addressesOf(routes[0]) },
  }
}

/** How each Ingress of a namespace, or of the cluster, would fare on a Gateway. */
export function readReadiness(facts: Facts, namespace = '', gateway?: string): Readiness {
  const ingresses = required(
    facts.list(INGRESS, namespace),
    namespace ? `the Ingresses of ${namespace}` : 'the Ingresses of the whole cluster',
  )
  const gateways = ifReadable(facts.list(GATEWAY, '')) ?? ifReadable(facts.list(GATEWAY, namespace)) ?? []
  return {
    ingresses: ingresses
      .toSorted((a, b) => compareText(idOf(a), idOf(b)))
      .map((ingress) => readRow(facts, ingress, gateway)),
    gateways: gateways.map(gatewayId),
    partial: !ifReadable(facts.list(INGRESS, '')),
  }
}
