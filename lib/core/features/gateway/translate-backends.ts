import { nameOf } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Match, RouteRule } from './kinds'
import { lost, NGINX } from './loss'
import type { Canary, Source, Upstream } from './nginx-servers'
import { compile } from './patterns'
import type { PortOf } from './through-nginx'
import { TOKEN, type Work } from './translate-filters'

/** Backends, and the header that selects them. */
export type Split = Pick<Match, 'headers'> & Pick<RouteRule, 'backendRefs'>

type Selector = NonNullable<Match['headers']>[number]

const MAX_WEIGHT = 1_000_000

export function backendRef(upstream: Upstream, portOf: PortOf): { name: string; port: number } {
  const port = portOf(upstream)
  if (port) return { name: upstream.service, port }
  const message = `A route needs the number of port ${upstream.port}, but Service ${upstream.service} is missing, unreadable, or has no such port.`
  throw new Problem(400, 'bad-port', message, { field: 'port' })
}

/** The headers that send a request to the canary (true) or keep it away (false), in nginx's order. */
function selectorsOf(work: Work, { header, value, pattern, cookie, ingress }: Canary): [Selector, boolean][] {
  const selectors: [Selector, boolean][] = []
  const exact = (text: string): Selector => ({ type: 'Exact', name: header!, value: text })
  const regex = (name: string, text: string, annotation: string): Selector => {
    const message = `${annotation} of ${nameOf(ingress)} becomes a regular expression on the ${name} header, which is specific to the Gateway's implementation.`
    work.losses.push({ code: 'regular-expression', message, annotation: NGINX + annotation })
    return { type: 'RegularExpression', name, value: text }
  }
  const drop = (annotation: string): void =>
    void work.losses.push(lost('canary', `A Gateway cannot match ${annotation} of ${nameOf(ingress)}.`, annotation))

  if (header && !TOKEN.test(header)) drop('canary-by-header')
  else if (header && value) selectors.push([exact(value), true])
  else if (header && pattern && !compile(pattern)) drop('canary-by-header-pattern')
  else if (header && pattern) selectors.push([regex(header, `.*(?:${pattern}).*`, 'canary-by-header-pattern'), true])
  else if (header) selectors.push([exact('always'), true], [exact('never'), false])

  if (cookie && !/^[-\w]+$/.test(cookie)) drop('canary-by-cookie')
  else if (cookie)
    for (const word of ['always', 'never'])
      selectors.push([regex('Cookie', `(.*;\\s*)?${cookie}=${word}(;.*)?`, 'canary-by-cookie'), word === 'always'])
  return selectors
}

/** One for each rule that a path needs: those of its canary's headers, then the rest by weight. */
export function splitsOf(work: Work, { upstream, canary }: Source, portOf: PortOf): Split[] {
  const primary = backendRef(upstream!, portOf)
  if (!canary) return [{ backendRefs: [primary] }]
  if (canary.upstream.namespace !== upstream!.namespace) {
    const message = `Canary ${nameOf(canary.ingress)} is in namespace ${canary.upstream.namespace}, and gets no more traffic.`
    work.losses.push(lost('canary', message, 'canary'))
    return [{ backendRefs: [primary] }]
  }
  const other = backendRef(canary.upstream, portOf)
  const scale = Math.min(1, MAX_WEIGHT / canary.total)
  if (scale < 1)
    work.losses.push(lost('weights', "The canary's weight is rounded to millionths.", 'canary-weight-total'))
  const weighted = [
    { ...primary, weight: Math.round((canary.total - canary.weight) * scale) },
    { ...other, weight: Math.round(canary.weight * scale) },
  ]
  return [
    ...selectorsOf(work, canary).map(([header, chosen]) => ({
      headers: [header],
      backendRefs: [chosen ? other : primary],
    })),
    { backendRefs: canary.weight > 0 ? weighted : [primary] },
  ]
}
