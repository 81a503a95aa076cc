import type { Check } from '@/lib/core/changes/plan'
import type { Facts } from '@/lib/core/kube/facts'
import { ROUTE } from '@/lib/core/kube/kinds'
import { conditionOf, type KubeObject, nameOf, refOf } from '@/lib/core/kube/objects'
import { Problem } from '@/lib/core/problem'
import type { ManagedKind } from './answers'
import type { EntryOptions } from './inputs'
import { readRoute, type Route } from './route'
import type { Rule } from './traffic'

/** The AWX and Tower operators both lead everything to port `http` of one Service. */
export function httpRule(service: string, rest: Partial<Rule>): Rule {
  return { path: '/', match: 'Prefix', backends: [{ service, port: { name: 'http', number: 80 }, weight: 1 }], ...rest }
}

/** The host that the cluster gave the Route named after this resource. */
export function generatedHost(facts: Facts, resource: KubeObject): string | undefined {
  const { namespace, name } = refOf(resource)
  const route = facts.get<Route>(ROUTE, namespace, name).value
  return route && readRoute(facts, route).rules[0]?.host
}

/** An operator that is failing, or has never run, would be waited for in vain. */
export function runEnded(resource: KubeObject): Check | undefined {
  if (conditionOf(resource, 'Running')?.status !== 'True') return undefined
  const holds = { status: { conditions: [{ type: 'Running', reason: 'Successful' }] } }
  return { type: 'holds', object: refOf(resource), holds, waiting: 'Waiting for the operator to finish its run.' }
}

export function notOffered(resource: KubeObject, field: keyof EntryOptions, what: string): Problem {
  return new Problem(400, 'not-offered', `The operator of ${nameOf(resource)} ${what}.`, { field })
}

/** Refuses the options that an operator has no field for, unless they only repeat what it does anyway. */
export function refuseOthers(
  resource: KubeObject,
  kind: ManagedKind,
  offered: (keyof EntryOptions)[],
  options: EntryOptions,
): void {
  const anyway: Record<string, unknown[]> = {
    port: [80, 'http'],
    path: ['/'],
    termination: [kind === 'Route' ? 'edge' : 'none'],
  }
  for (const [option, value] of Object.entries(options) as [keyof EntryOptions, unknown][]) {
    if (!offered.includes(option) && !anyway[option]?.includes(value))
      throw notOffered(resource, option, `has no setting for the ${option} of its ${kind}. Leave it out`)
  }
  if (options.host?.startsWith('*.')) throw notOffered(resource, 'host', 'cannot serve a wildcard host')
}
