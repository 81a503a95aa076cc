import { dequal } from 'dequal'
import type { Cors, Scheme } from './kinds'

export interface Request {
  scheme: Scheme
  host: string
  path: string
  /** By lower-case name. */
  headers: Record<string, string>
}

export interface Share {
  /** `namespace/service:port` */
  to: string
  share: number
}

/** What becomes of a request. */
export type Outcome =
  | { type: 'forward'; backends: Share[]; path: string; host?: string; prefix?: string; cors?: Cors }
  | { type: 'passthrough'; backends: Share[] }
  /** `trims`: nginx drops a trailing slash from this location. */
  | { type: 'redirect'; status: number; location: string; trims?: boolean }
  | { type: 'none' }
  /** A pattern that only PCRE can run decides. */
  | { type: 'unknown' }

export function sharesOf(weighted: [to: string, weight: number][]): Share[] {
  const total = weighted.reduce((sum, [, weight]) => sum + weight, 0)
  const shares = new Map<string, number>()
  for (const [to, weight] of weighted) if (weight > 0) shares.set(to, (shares.get(to) ?? 0) + weight)
  return [...shares].map(([to, weight]) => ({ to, share: weight / total }))
}

/** That a Gateway keeps the trailing slash in a redirect to HTTPS or `www.` is not counted as a difference. */
export function isAlike(before: Outcome, after: Outcome): boolean {
  if (before.type !== 'redirect' || after.type !== 'redirect') return before.type !== 'unknown' && dequal(before, after)
  const location = before.trims ? after.location.replace(/\/$/, '') : after.location
  return before.status === after.status && before.location === location
}

export function describeOutcome(outcome: Outcome): string {
  if (outcome.type === 'none') return 'Not served'
  if (outcome.type === 'unknown') return 'Unknown: a pattern needs PCRE'
  if (outcome.type === 'redirect') return `${outcome.status} to ${outcome.location}`
  const backends = outcome.backends
    .map(({ to, share }) => `${share < 1 ? `${Number((share * 100).toFixed(2))}% ` : ''}${to.replace(/^.*\//, '')}`)
    .join(', ')
  if (outcome.type === 'passthrough') return `${backends}, TLS passed through`
  const { path, host, prefix, cors } = outcome
  const extras = [host && `Host: ${host}`, prefix && `X-Forwarded-Prefix: ${prefix}`, cors && 'CORS'].filter(Boolean)
  return `${backends} ${path}${extras.length > 0 ? ` (${extras.join('; ')})` : ''}`
}

/** "https://shop.example.com/api X-Canary: always". */
export function parseRequest(typed: string): Request | undefined {
  const [, address = '', name, value = ''] = /^(\S+)(?:\s+([-\w]+):\s*(.*))?$/.exec(typed.trim()) ?? []
  const whole = /^\w+:\/\//.test(address) ? address : `https://${address}`
  const url = URL.canParse(whole) ? new URL(whole) : undefined
  const scheme = url?.protocol === 'http:' ? 'http' : url?.protocol === 'https:' ? 'https' : undefined
  if (!url || !scheme || address.startsWith('/')) return undefined
  return { scheme, host: url.hostname, path: url.pathname, headers: name ? { [name.toLowerCase()]: value } : {} }
}
