import type { KubeObject } from '@/lib/core/model/objects'
import { consent, type Warning } from '@/lib/core/model/plan'

/** A port of a Service. Either half is missing where the Service could not tell it. */
export interface Port {
  name?: string
  number?: number
}

export interface Backend {
  service: string
  /** Absent where a Route names none and the Service has several. */
  port?: Port
  weight: number
}

/** A certificate and its key in PEM. It must never reach a view, a warning or a memo. */
export interface KeyPair {
  certificate: string
  key: string
  ca?: string
}

export interface Tls {
  termination: 'edge' | 'passthrough' | 'reencrypt'
  /** With neither a Secret nor an inline pair, the router or the Gateway supplies the certificate. */
  secret?: string
  inline?: KeyPair
  /** Whom to trust when re-encrypting. */
  destinationCa?: { secret?: string; text?: string }
  /** What a plain HTTP request meets, where the kind can say. */
  plainHttp?: 'Redirect' | 'Allow' | 'None'
}

/** One host and path, and where it leads. */
export interface Rule {
  /** Absent means any host. May start with `*.`. */
  host?: string
  path: string
  match: 'Prefix' | 'Exact' | 'RegularExpression'
  backends: Backend[]
  tls?: Tls
  /** Why no other kind can serve this rule without serving more than it does: "matches on headers". */
  peculiar?: string
}

/** What a Route, an Ingress or an HTTPRoute does, in terms that all three share. */
export interface Traffic {
  rules: Rule[]
  ingressClass?: string
  /** What only the kind that it was read from can express. */
  losses: Warning[]
}

/** The name and metadata for new objects. */
export interface Blank {
  namespace: string
  name: string
  labels?: Record<string, string>
  annotations: Record<string, string>
}

export interface Written {
  /** Secrets come before the entry points that use them. */
  objects: KubeObject[]
  losses: Warning[]
}

/** Something that does not carry over. Each topic is consented to by itself. */
export function loss(topic: string, message: string): Warning {
  return consent(`loses-${topic}`, message)
}

/** One warning per code, so that each is consented to once. */
export function mergeWarnings(warnings: Warning[]): Warning[] {
  return [...new Set(warnings.map(({ code }) => code))].map((code) => {
    const same = warnings.filter((warning) => warning.code === code)
    return { ...same[0]!, message: [...new Set(same.map(({ message }) => message))].join(' ') }
  })
}

export function addressOf({ host, path }: Pick<Rule, 'host' | 'path'>): string {
  return `${host ?? '*'}${path}`
}

export function heaviestFirst(backends: Backend[]): Backend[] {
  return backends.filter(({ weight }) => weight > 0).toSorted((a, b) => b.weight - a.weight)
}

/** The metadata of the object at `index` among several made for one entry point. */
export function metadataFor(
  blank: Blank,
  index: number,
  more: Record<string, string | undefined> = {},
): KubeObject['metadata'] {
  const added = Object.entries(more).filter((entry): entry is [string, string] => entry[1] !== undefined)
  const annotations = { ...blank.annotations, ...Object.fromEntries(added) }
  return { ...blank, name: index === 0 ? blank.name : `${blank.name}-${index + 1}`, annotations }
}

/** Leaves out the rules that `kind` could serve only by widening them, and says so. */
export function servable(rules: Rule[], kind: string, matches: Rule['match'][]): { rules: Rule[]; losses: Warning[] } {
  const fault = (rule: Rule): string | undefined => {
    if (rule.peculiar) return `it ${rule.peculiar}`
    if (heaviestFirst(rule.backends).length === 0) return 'it leads to no Service'
    if (!matches.includes(rule.match)) return `${kind} has no ${rule.match} paths`
  }
  return {
    rules: rules.filter((rule) => !fault(rule)),
    losses: rules.filter(fault).map((rule) => loss('path', `${addressOf(rule)} is left out: ${fault(rule)}.`)),
  }
}
