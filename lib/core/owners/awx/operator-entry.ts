import type { EntryOptions } from '@/lib/core/features/exposure/inputs'
import type { ManagedKind } from '@/lib/core/features/exposure/owner-rules'
import { readRoute } from '@/lib/core/features/exposure/route'
import type { Rule } from '@/lib/core/features/exposure/traffic'
import { ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { findCondition, type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { Check } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'

/** The AWX and Tower operators both lead everything to port `http` of one Service. */
export function httpRule(service: string, rest: Partial<Rule>): Rule {
  return { path: '/', match: 'Prefix', backends: [{ service, port: { name: 'http', number: 80 }, weight: 1 }], ...rest }
}

/** The host that the cluster gave the Route named after this resource. */
export function generatedHost(facts: Facts, resource: KubeObject): string | undefined {
  const { namespace, name } = refOf(resource)
  const route = ifReadable(facts.get(ROUTE, namespace, name))
  return route && readRoute(facts, route).rules[0]?.host
}

/** An operator that is failing, or has never run, would be waited for in vain. */
export function runEnded(resource: KubeObject): Check | undefined {
  if (findCondition(resource, 'Running')?.status !== 'True') return undefined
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
