import { type Control, explainDenial } from '@/lib/core/features/changes/control'
import type { HttpRoute, Ingress, Route } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { type Condition, type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import type { Step } from '@/lib/core/model/plan'
import { dotted } from '@/lib/core/model/pointer'
import { KINDS, readTraffic, unserved } from './entry-points'
import { ENTRY_KINDS, type EntryKind, type EntryOptions, OPTIONS_OF } from './inputs'
import { isLeftBehind } from './managed-swap'
import { findManagedEntry } from './plan-entry-point'
import { addressOf, type Rule, type Tls } from './traffic'

export interface Admission {
  state: 'admitted' | 'pending' | 'refused'
  reason?: string
}

export interface RuleView {
  /** With its scheme, where it is one address that a browser could open. */
  url?: string
  address: string
  /** "Exact path", "25% of the traffic". */
  notes: string[]
}

export interface KindChoice extends Control {
  options: (keyof EntryOptions)[]
}

export interface EntryView {
  ref: ObjectRef
  rules: RuleView[]
  tls?: { termination: Tls['termination']; certificate: string }
  admission: Admission
  /** The operator's resource that no longer asks for it. */
  leftBehindBy?: string
  /** The Routes that OpenShift has generated from it. */
  generated: string[]
  /** What the options are now, where they have one value. */
  now: Partial<Record<keyof EntryOptions, string>>
  choices: Record<EntryKind | 'None', KindChoice>
}

function readAdmission(entry: KubeObject): Admission {
  if (entry.kind === 'Ingress')
    return { state: (entry as Ingress).status?.loadBalancer?.ingress?.length ? 'admitted' : 'pending' }
  const reports: { conditions?: Condition[] }[] =
    (entry as Route).status?.ingress ?? (entry as HttpRoute).status?.parents ?? []
  const verdicts = reports
    .flatMap(({ conditions = [] }) => conditions)
    .filter(({ type }) => ['Admitted', 'Accepted', 'ResolvedRefs'].includes(type))
  const refusal = verdicts.find(({ status }) => status === 'False')
  if (refusal) return { state: 'refused', reason: [refusal.reason, refusal.message].filter(Boolean).join(': ') }
  return { state: verdicts.some(({ status }) => status === 'True') ? 'admitted' : 'pending' }
}

function ruleView(rule: Rule, service: string | undefined): RuleView {
  const { host, path, match, tls, backends, peculiar } = rule
  const weight = (of: typeof backends): number => of.reduce((sum, backend) => sum + backend.weight, 0)
  const share =
    backends.length > 1
      ? Math.round((100 * weight(backends.filter((backend) => backend.service === service))) / (weight(backends) || 1))
      : undefined
  const opens = host && !host.startsWith('*') && match !== 'RegularExpression' && backends.length > 0
  return {
    url: opens ? `${tls ? 'https' : 'http'}://${host}${path === '/' ? '' : path}` : undefined,
    address: addressOf(rule),
    notes: [
      match === 'Exact' && 'exact path',
      match === 'RegularExpression' && 'pattern',
      peculiar,
      share !== undefined && `${share}% of the traffic`,
    ].filter((note) => typeof note === 'string'),
  }
}

function describeCertificate({ termination, secret, inline }: Tls, kind: string): string {
  if (termination === 'passthrough') return "the pods' own certificate"
  if (kind === 'HTTPRoute') return "the Gateway's certificate"
  return inline ? 'its own certificate' : secret ? `Secret ${secret}` : 'the default certificate'
}

/** Not planned like other controls: a plan may read private keys, or fail for want of an option that the form asks for. */
export function choicesFor(facts: Facts, object: KubeObject): EntryView['choices'] {
  const managed = findManagedEntry(facts, object)
  const { namespace, name } = object.metadata
  const choice = (to: EntryKind | 'None'): KindChoice => {
    const apiVersion = to === 'None' ? undefined : facts.resource(KINDS[to])?.apiVersion
    const own: Step[] = [
      ...(apiVersion && to !== object.kind
        ? [{ verb: 'create', object: { apiVersion, kind: to, metadata: { namespace, name } } } as const]
        : []),
      ...(object.kind === 'Service'
        ? []
        : [
            to === object.kind
              ? ({ verb: 'patch', object, edits: {} } as const)
              : ({ verb: 'delete', object } as const),
          ]),
    ]
    const viaOperator = managed && to !== 'HTTPRoute'
    return {
      writesTo: managed
        ? `${nameOf(managed.resource)} · ${dotted(managed.path)}`
        : object.kind === 'Service'
          ? undefined
          : nameOf(object),
      off: to === 'None' ? undefined : unserved(facts, to)?.message,
      denied: explainDenial(facts, viaOperator ? [{ verb: 'patch', object: managed.resource, edits: {} }] : own),
      options: to === 'None' ? [] : viaOperator ? managed.options[to] : OPTIONS_OF[to],
    }
  }
  return Object.fromEntries([...ENTRY_KINDS, 'None' as const].map((to) => [to, choice(to)])) as EntryView['choices']
}

/** An entry point as seen from one Service, or from none if it leads nowhere. */
export function entryView(facts: Facts, entry: KubeObject, generated: KubeObject[], service?: string): EntryView {
  const { rules: all, ingressClass } = readTraffic(facts, entry)
  const rules = all.filter(({ backends }) => !service || backends.some((backend) => backend.service === service))
  const only = (values: (string | undefined)[]): string | undefined =>
    new Set(values).size === 1 ? values[0] : undefined
  const tls = rules.find((rule) => rule.tls)?.tls
  const managed = findManagedEntry(facts, entry)
  return {
    ref: refOf(entry),
    rules: rules.map((rule) => ruleView(rule, service)),
    tls: tls && { termination: tls.termination, certificate: describeCertificate(tls, entry.kind) },
    admission: generated.map(readAdmission).find(({ state }) => state === 'refused') ?? readAdmission(entry),
    leftBehindBy: managed && isLeftBehind(entry, managed) ? nameOf(managed.resource) : undefined,
    generated: generated.map(({ metadata }) => metadata.name),
    now: {
      host: only(all.map(({ host }) => host)),
      path: only(all.map(({ path }) => path)),
      port: only(rules.map(({ backends }) => backends[0]?.port?.number?.toString())),
      termination: only(all.map((rule) => rule.tls?.termination ?? 'none')),
      tlsSecret: only(all.map((rule) => rule.tls?.secret)),
      ingressClass,
    },
    choices: choicesFor(facts, entry),
  }
}
