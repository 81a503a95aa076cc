import type { V1Container } from '@kubernetes/client-node'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { LIMIT_RANGE, QUOTA } from '@/lib/core/model/kinds'
import type { PodTemplate, Quota, Wire } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'

/** Amounts by the names that quotas use: `pods`, `requests.cpu`, `limits.memory`. */
export type Usage = Record<string, number>

type Container = Wire<V1Container>
type Amounts = Record<string, string>

/** `cpu` and `requests.cpu` are one thing to a quota, as are `count/pods` and `pods`. */
export function quotaKey(name: string): string {
  if (name === 'count/pods') return 'pods'
  return ['cpu', 'memory', 'ephemeral-storage'].includes(name) ? `requests.${name}` : name
}

export function addUsage(...all: Usage[]): Usage {
  const sum: Usage = {}
  for (const [key, amount] of all.flatMap(Object.entries)) sum[key] = (sum[key] ?? 0) + amount
  return sum
}

export function timesUsage(usage: Usage, factor: number): Usage {
  return Object.fromEntries(Object.entries(usage).map(([key, amount]) => [key, amount * factor]))
}

function usageOf(amounts: Record<'requests' | 'limits', Amounts | undefined>): Usage {
  const entries = Object.entries(amounts).flatMap(([side, values = {}]) =>
    Object.entries(values).map(([name, text]) => [`${side}.${name}`, parseQuantity(text) ?? 0]),
  )
  return Object.fromEntries(entries)
}

/** What one pod takes from a quota, with the namespace's LimitRange defaults filled in. */
export function podUsage(facts: Facts, namespace: string, { spec }: PodTemplate): Usage {
  const ranges = ifReadable(facts.list(LIMIT_RANGE, namespace)) ?? []
  const defaults = ranges.flatMap((range) => range.spec?.limits ?? []).find(({ type }) => type === 'Container') as
    { default?: Amounts; defaultRequest?: Amounts } | undefined
  const of = ({ resources }: Container): Usage =>
    usageOf({
      requests: { ...defaults?.defaultRequest, ...resources?.limits, ...resources?.requests },
      limits: { ...defaults?.default, ...resources?.limits },
    })

  // Sidecars run beside all that starts after them; other init containers run one at a time.
  let sidecars: Usage = {}
  const moments: Usage[] = []
  for (const container of spec?.initContainers ?? []) {
    moments.push(addUsage(sidecars, of(container)))
    if (container.restartPolicy === 'Always') sidecars = moments.at(-1)!
  }
  moments.push(addUsage(sidecars, ...(spec?.containers ?? []).map(of)))
  const peak: Usage = { pods: 1 }
  for (const [key, amount] of moments.flatMap(Object.entries)) peak[key] = Math.max(peak[key] ?? 0, amount)
  return { ...peak, ...usageOf({ requests: spec?.resources?.requests, limits: spec?.resources?.limits }) }
}

export function covers({ spec: quota }: Quota, { spec: pod }: PodTemplate, usage: Usage): boolean {
  const bestEffort = !Object.keys(usage).some((key) => /\.(cpu|memory)$/.test(key))
  const terminating = pod?.activeDeadlineSeconds !== undefined
  const scopes: Record<string, boolean> = {
    BestEffort: bestEffort,
    NotBestEffort: !bestEffort,
    Terminating: terminating,
    NotTerminating: !terminating,
    PriorityClass: Boolean(pod?.priorityClassName),
  }
  const expressions = (quota?.scopeSelector?.matchExpressions ?? []).every(({ scopeName, operator, values }) => {
    const has = values?.length ? values.includes(pod?.priorityClassName ?? '') : Boolean(scopes[scopeName])
    return has === (operator === 'In' || operator === 'Exists')
  })
  return expressions && (quota?.scopes ?? []).every((scope) => scopes[scope])
}

export interface QuotaLine {
  quota: string
  resource: string
  used: number
  hard: number
}

export function quotaLines({ metadata, status }: Quota): QuotaLine[] {
  return Object.entries(status?.hard ?? {}).map(([resource, hard]) => ({
    quota: metadata.name,
    resource,
    used: parseQuantity(status?.used?.[resource]) ?? 0,
    hard: parseQuantity(hard) ?? 0,
  }))
}

export interface Room extends QuotaLine {
  /** How many more such pods fit. */
  pods: number
}

/**
 * The tightest limit on more pods of this template, once `taken` is spent too; undefined if nothing limits them.
 * A dry run cannot tell this: the server admits the Deployment and refuses its pods later.
 */
export function roomFor(facts: Facts, namespace: string, template: PodTemplate, taken: Usage = {}): Room | undefined {
  const quotas = ifReadable(facts.list(QUOTA, namespace)) ?? []
  if (quotas.length === 0) return undefined
  const usage = podUsage(facts, namespace, template)
  const lines = quotas.filter((quota) => covers(quota, template, usage)).flatMap(quotaLines)
  const rooms = lines.flatMap((line) => {
    const key = quotaKey(line.resource)
    const each = usage[key]
    // The nudge keeps 0.3 / 0.1 from rounding down to 2.
    return each
      ? { ...line, pods: Math.max(0, Math.floor((line.hard - line.used - (taken[key] ?? 0)) / each + 1e-9)) }
      : []
  })
  return rooms.sort((a, b) => a.pods - b.pods)[0]
}
