import { type Control, explainDenial } from '@/lib/core/features/changes/control'
import type { HttpRoute, Ingress, Route } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { type Condition, type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import type { Step } from '@/lib/core/model/plan'
import { dotted } from '@/lib/core/model/pointer'
import { becomesRoutes, whySkipped } from './admission'
import { listAnnotations } from './annotate'
import { type CertificateStatus, findDnsRecords, judgeCertificates } from './certificate-status'
import { KINDS, readTraffic, unserved } from './entry-points'
import { ENTRY_KINDS, type EntryKind, type EntryOptions, OPTIONS_OF } from './inputs'
import { isLeftBehind } from './managed-swap'
import { findManagedEntry, previewManaged } from './plan-entry-point'
import { addressOf, type Rule, type Tls, type Traffic } from './traffic'
import { listSuccessors } from '@/lib/core/features/gateway/plan-move'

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

/** The options as the form shows them, where they have one value. */
export type Shown = Partial<Record<keyof EntryOptions, string>>

export interface KindChoice extends Control {
  options: (keyof EntryOptions)[]
  /** What the options would be if none were set, where an operator makes that differ from what they are now. */
  carried?: Shown
}

export interface EntryView {
  ref: ObjectRef
  rules: RuleView[]
  tls?: { termination: Tls['termination']; certificate: string }
  certificates: CertificateStatus[]
  /** What to put in DNS for its hosts. */
  dns: ReturnType<typeof findDnsRecords>
  annotations: Record<string, string>
  admission: Admission
  /** The operator's resource that no longer asks for it. */
  leftBehindBy?: string
  /** The Routes that OpenShift has generated from it. */
  generated: string[]
  /** For an Ingress that can stay beside its routes: those that a move has made so far. */
  beside?: string[]
  now: Shown
  /** Each host of an Ingress that has several, which can be edited by itself. */
  hosts: Record<string, Shown>
  /** Some of its rules lead to other Services. */
  shared: boolean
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

export function ruleView(rule: Rule, service?: string): RuleView {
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
    const carried = viaOperator && to !== 'None' ? previewManaged(facts, managed, to) : undefined
    return {
      writesTo: managed
        ? `${nameOf(managed.resource)} · ${dotted(managed.path)}`
        : object.kind === 'Service'
          ? undefined
          : nameOf(object),
      off: to === 'None' ? undefined : unserved(facts, to)?.message,
      denied: explainDenial(facts, viaOperator ? [{ verb: 'patch', object: managed.resource, edits: {} }] : own),
      options: to === 'None' ? [] : viaOperator ? managed.options[to] : OPTIONS_OF[to],
      carried: carried && showOptions(carried),
    }
  }
  return Object.fromEntries([...ENTRY_KINDS, 'None' as const].map((to) => [to, choice(to)])) as EntryView['choices']
}

function showOptions({ rules, ingressClass }: Pick<Traffic, 'rules' | 'ingressClass'>): Shown {
  const common = (value: (rule: Rule) => string | undefined): string | undefined => {
    const values = rules.map(value)
    return new Set(values).size === 1 ? values[0] : undefined
  }
  return {
    host: common(({ host }) => host),
    path: common(({ path }) => path),
    port: common(({ backends }) => backends[0]?.port?.number?.toString()),
    termination: common(({ tls }) => tls?.termination ?? 'none'),
    tlsSecret: common(({ tls }) => tls?.secret),
    ingressClass,
  }
}

/** An entry point as seen from one Service. */
export function entryView(facts: Facts, entry: KubeObject, generated: KubeObject[], service: string): EntryView {
  const { rules: all, ingressClass } = readTraffic(facts, entry)
  const rules = all.filter(({ backends }) => backends.some((backend) => backend.service === service))
  const tls = rules.find((rule) => rule.tls)?.tls
  const certificate = (rule: Rule): string => (rule.tls ? describeCertificate(rule.tls, entry.kind) : 'no TLS')
  const mixed = new Set(rules.map(certificate)).size > 1
  const skips = entry.kind === 'Ingress' && becomesRoutes(facts, ingressClass) === 'yes'
  const managed = findManagedEntry(facts, entry)
  const hosts = entry.kind === 'Ingress' && !managed ? [...new Set(rules.flatMap(({ host }) => host ?? []))] : []
  return {
    ref: refOf(entry),
    rules: rules.map((rule) => {
      const view = ruleView(rule, service)
      const skipped = skips && whySkipped(rule)
      if (skipped) return { address: view.address, notes: [`not served: OpenShift skips ${skipped}`] }
      return mixed ? { ...view, notes: [...view.notes, certificate(rule)] } : view
    }),
    tls: tls && {
      termination: tls.termination,
      certificate: mixed ? 'the certificate named beside each host' : describeCertificate(tls, entry.kind),
    },
    certificates: judgeCertificates(facts, entry, rules),
    dns: rules.some(({ host }) => host) ? findDnsRecords(facts, entry) : [],
    annotations: listAnnotations(entry),
    admission: generated.map(readAdmission).find(({ state }) => state === 'refused') ?? readAdmission(entry),
    leftBehindBy: managed && isLeftBehind(entry, managed) ? nameOf(managed.resource) : undefined,
    generated: generated.map(({ metadata }) => metadata.name),
    beside: entry.kind === 'Ingress' && !managed ? listSuccessors(facts, entry).map(nameOf) : undefined,
    now: showOptions({ rules, ingressClass }),
    hosts: Object.fromEntries(
      (hosts.length > 1 ? hosts : []).map((host) => [
        host,
        showOptions({ rules: rules.filter((rule) => rule.host === host), ingressClass }),
      ]),
    ),
    shared: rules.length < all.length,
    choices: choicesFor(facts, entry),
  }
}
