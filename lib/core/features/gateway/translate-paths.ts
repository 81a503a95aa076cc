import { nameOf } from '@/lib/core/model/objects'
import type { PathChange, PathMatch } from './kinds'
import { type Loss, lost, NGINX } from './loss'
import { type Location, rewriteOf, type Server, type Source } from './nginx-servers'
import { asPlain, compile, finds, locationPattern, rewritten } from './patterns'
import { changedPath } from './through-gateway'
import { findLocation } from './through-nginx'

/** One match of a route, with the rewrite that goes with it. */
export interface Way {
  path: PathMatch
  rewrite?: PathChange
}

export interface Ways {
  ways: Way[]
  losses: Loss[]
}

/** Stands for the rest of a path. No pattern or target has it. */
const REST = '\u{E000}'

/** As the CRD has it for Exact and PathPrefix, less escapes: nginx matches the decoded path. */
export function isPlainPath(path: string): boolean {
  return /^\/[-\w/.~!$&'()*+,;=:@]{0,1023}$/.test(path) && !/\/\/|\/\.\.?(\/|$)/.test(path)
}

export function replaceWith(path: string): PathChange {
  return { type: 'ReplaceFullPath', replaceFullPath: path }
}

function leftOut({ host }: Server, { path }: Source, why: string, annotation?: string): Ways {
  return { ways: [], losses: [lost('path', `${host || '*'}${path} is left out: ${why}.`, annotation)] }
}

function literalWays(server: Server, { path, exact, source }: Location): Ways {
  if (!isPlainPath(path)) return leftOut(server, source, 'an HTTPRoute does not take such a path')
  const below = server.locations.find((one) => !one.exact && one.path === path.replace(/\/?$/, '/'))
  if (exact && below?.source === source) return { ways: [], losses: [] }
  const value = exact ? path : path.replace(/(?<=.)\/$/, '')
  return { ways: [{ path: { type: exact ? 'Exact' : 'PathPrefix', value } }], losses: [] }
}

function causeOf({ regexBy }: Server, { ingress }: Source): { annotation: string; because: string } {
  const annotation = regexBy!.settings.useRegex ? 'use-regex' : 'rewrite-target'
  const where = regexBy!.ingress === ingress ? '' : ` on ${nameOf(regexBy!.ingress)}, which has the same host`
  return { annotation, because: `Because of ${annotation}${where}` }
}

function unrewritable(server: Server, source: Source): Ways {
  const why = `Gateway API can replace a prefix or the whole path, and the rewrite to ${source.settings.rewrite} does neither`
  return leftOut(server, source, why, 'rewrite-target')
}

function regexWays(server: Server, source: Source): Ways {
  const target = rewriteOf(source)
  if (target && !(isPlainPath(target) && !target.includes('$'))) return unrewritable(server, source)
  const value = `(?i)${source.path.includes('|') ? `(?:${source.path})` : source.path}.*`
  const message = `${server.host || '*'}${source.path} becomes the regular expression ${value}. Whether a Gateway takes one, how it reads it and which rule wins are specific to its implementation.`
  return {
    ways: [{ path: { type: 'RegularExpression', value }, rewrite: target ? replaceWith(target) : undefined }],
    losses: [{ code: 'regular-expression', message, annotation: NGINX + causeOf(server, source).annotation }],
  }
}

/** The rewrite of all that lies below a prefix, found by trying it. Null if no filter does the same. */
function prefixRewrite(source: Source, literal: string): PathChange | undefined | null {
  const target = rewriteOf(source)
  if (!target) return undefined
  const result = rewritten(source.path, target, `${literal}/${REST}`)
  const [head = '', ...tails] = result.split(REST)
  if (!isPlainPath(head) || head.includes('$')) return null
  if (tails.length === 0) return replaceWith(head)
  if (tails.length > 1 || tails[0] || !head.endsWith('/')) return null
  return head === `${literal}/`
    ? undefined
    : { type: 'ReplacePrefixMatch', replacePrefixMatch: head.slice(0, -1) || '/' }
}

/** What a plain path matches differently from the pattern that it stands for. */
function looseness(server: Server, source: Source, literal: string, closed: boolean): Loss[] {
  const { annotation, because } = causeOf(server, source)
  const matches = (path: string): boolean => finds(locationPattern(source.path), path)
  const at = `${server.host || '*'}${literal}`
  const other = literal === literal.toUpperCase() ? literal.toLowerCase() : literal.toUpperCase()
  const strays = [`${literal}x`, `${literal.replaceAll('.', 'x')}/`].filter(
    (path) => literal && path !== `${literal}/` && matches(path),
  )
  return [
    other !== literal &&
      lost(
        'letter-case',
        `${because}, nginx ignores letter case in ${at}. A Gateway does not, so ${other} no longer matches.`,
        annotation,
      ),
    strays.length > 0 &&
      lost(
        'path',
        `${because}, nginx reads ${at} as the start of a pattern, which ${strays[0]} matches too. A Gateway matches whole segments.`,
        annotation,
      ),
    Boolean(literal) &&
      !closed &&
      !matches(literal) &&
      lost('path', `${at}, without a slash, does not match ${source.path} today. It will.`, annotation),
  ].filter((loss) => loss !== false)
}

function patternWays(server: Server, location: Location): Ways {
  const { source } = location
  if (server.locations.findLast((one) => one.source === source) !== location) return { ways: [], losses: [] }
  if (!compile(source.path))
    return leftOut(server, source, 'its pattern needs PCRE, which Gateways lack', causeOf(server, source).annotation)
  const plain = asPlain(source.path)
  if (!plain || !isPlainPath(`${plain.literal}/`)) return regexWays(server, source)

  const { literal, closed } = plain
  const target = rewriteOf(source)
  const rewrite = closed ? undefined : prefixRewrite(source, literal)
  if (rewrite === null) return unrewritable(server, source)
  // nginx tries the longest pattern first, so `/(.*)` leaves nothing for `/api`.
  const wins = (path: string): boolean => {
    const winner = findLocation(server, path)!
    return winner.source === source || (!compile(winner.path) && finds(locationPattern(source.path), path))
  }
  const prefix: Way = { path: { type: 'PathPrefix', value: literal || '/' }, rewrite }
  const ways = !closed && wins(`${literal}/${REST}`) ? [prefix] : []
  for (const edge of [literal, `${literal}/`].filter((path) => path && wins(path))) {
    const result = target ? rewritten(source.path, target, edge) : edge
    if (ways[0] === prefix && result === changedPath(rewrite, prefix.path, edge)) continue
    if (!isPlainPath(result)) return unrewritable(server, source)
    ways.push({ path: { type: 'Exact', value: edge }, rewrite: result === edge ? undefined : replaceWith(result) })
  }
  return { ways, losses: ways.length > 0 ? looseness(server, source, literal, closed) : [] }
}

/** The matches that take the requests which a block of nginx takes. */
export function waysOf(server: Server, location: Location): Ways {
  return server.regexBy ? patternWays(server, location) : literalWays(server, location)
}
