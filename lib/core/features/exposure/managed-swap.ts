import { isOwnedBy } from '@/lib/core/model/chain'
import { HTTP_ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { type Check, consent } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS, kindAndName } from './annotations'
import { carriedAnnotations } from './carried-metadata'
import { entryEdits } from './entry-edits'
import { aKind, cutOff, KINDS, readTraffic, warnUnseen } from './entry-points'
import type { EntryKind, EntryOptions } from './inputs'
import { absentSecret, makeEntry } from './make-entry'
import { withOptions } from './overrides'
import type { ManagedEntry, ManagedKind } from './owner-rules'
import type { Swap } from './swap'
import type { Traffic } from './traffic'

const MANAGED_KINDS = ['Route', 'Ingress'] as const

function refFor(facts: Facts, { resource, names }: ManagedEntry, kind: ManagedKind): ObjectRef | undefined {
  const apiVersion = facts.resource(KINDS[kind])?.apiVersion
  return apiVersion ? { apiVersion, kind, namespace: resource.metadata.namespace!, name: names[kind] } : undefined
}

/** What the operator has made, current or left behind, and what Trimtab has made in its stead. */
export function listManagedEntries(facts: Facts, { resource, names }: ManagedEntry): KubeObject[] {
  const { namespace } = refOf(resource)
  const made = MANAGED_KINDS.flatMap((kind) => {
    const found = facts.get(KINDS[kind], namespace, names[kind])
    // One that the caller may not see could be left open behind their back.
    return found.gap === 'missing' || found.gap === 'not-served'
      ? []
      : [required(found, `${kind} ${names[kind]} in ${namespace}`)]
  })
  const standIns = ifReadable(facts.list(HTTP_ROUTE, namespace)) ?? []
  return [
    ...made.filter((entry) => isOwnedBy(entry, resource)),
    ...standIns.filter((entry) => standsInFor(entry, resource)),
  ]
}

export function standsInFor(entry: KubeObject, resource: KubeObject): boolean {
  return entry.metadata.annotations?.[ANNOTATIONS.standsInFor] === kindAndName(resource)
}

export function isLeftBehind(entry: KubeObject, { resource, current }: ManagedEntry): boolean {
  return isOwnedBy(entry, resource) && entry.kind !== current
}

export function carriedOver(
  facts: Facts,
  managed: ManagedEntry,
  to: EntryKind | 'None',
  standIn?: KubeObject,
): Traffic {
  if (managed.current !== 'None') return managed.traffic(managed.current, managed.current !== to)
  return standIn ? readTraffic(facts, standIn) : managed.traffic(to === 'Route' ? to : 'Ingress', to === 'HTTPRoute')
}

/** An entry point that exists already is admitted before its operator has taken up the new options. */
function optionsTaken(object: ObjectRef, options: EntryOptions, blocked: ManagedEntry['blocked']): Check[] {
  const { host, path, termination, tlsSecret: secretName, ingressClass: ingressClassName } = options
  const spec =
    object.kind === 'Route'
      ? { host, tls: termination && { termination } }
      : {
          ingressClassName: ingressClassName ?? undefined,
          rules: [{ host, http: { paths: [{ path }] } }],
          tls: termination === 'none' ? null : secretName && [{ secretName }],
        }
  const waiting = `Waiting for the operator to update ${nameOf(object)}.`
  return Object.keys(options).length > 0 ? [{ type: 'holds', object, holds: { spec }, waiting, blocked }] : []
}

/** Tells the operator, waits for the new object, and deletes the old: deleted first, it would be made again. */
export function managedSwap(
  facts: Facts,
  managed: ManagedEntry,
  subject: KubeObject,
  to: EntryKind | 'None',
  options: EntryOptions,
): Swap {
  const { resource, current, blocked } = managed
  const { namespace } = refOf(resource)
  const entries = listManagedEntries(facts, managed)
  const standIn = entries.find(({ kind }) => kind === 'HTTPRoute')
  const source = entries.find(({ kind }) => kind === current) ?? standIn
  const secrets = managed.traffic('Route', false).rules.flatMap(({ tls }) => tls?.secret ?? [])
  const isSubject = (entry: KubeObject): boolean => entry.metadata.uid === subject.metadata.uid

  if (to === 'None' && entries.some((entry) => isSubject(entry) && entry !== source)) {
    const summary = `Remove ${nameOf(subject)}, which ${nameOf(resource)} no longer asks for.`
    return { summary, subject, remove: [subject], released: true, secrets, warnings: cutOff(facts, [subject]) }
  }

  // The object that the intent names goes last, so that a change cut short can be sent again.
  const remove = entries.filter(({ kind }) => kind !== to).sort((a, b) => Number(isSubject(a)) - Number(isSubject(b)))
  const kind = to === 'HTTPRoute' ? 'None' : to
  const traffic = withOptions(facts, namespace, carriedOver(facts, managed, to, standIn), options)
  const settled = current === kind && (kind === 'None' || Object.keys(options).length === 0)
  const written = settled ? { edits: {}, losses: [] } : managed.write(kind, traffic, options)
  const awaited = kind === 'None' ? undefined : refFor(facts, managed, kind)
  const swap: Swap = {
    summary: summarise(resource, source, to, remove),
    subject,
    patch: { verb: 'patch', object: resource, edits: written.edits },
    awaited,
    idle: managed.idle,
    expect: awaited && optionsTaken(awaited, options, blocked),
    ordered: current !== kind && !entries.some((entry) => entry.kind === kind),
    remove,
    dismissed: current === 'None' || current === kind ? undefined : refFor(facts, managed, current),
    released: true,
    secrets,
    warnings: [...written.losses, ...absentSecret(facts, namespace, options.tlsSecret)],
    effects: written.effects,
    blocked,
  }
  if (to === 'None')
    return {
      ...swap,
      warnings: [...cutOff(facts, remove), ...warnUnseen(facts, namespace, `${nameOf(resource)} may stay exposed`)],
    }
  if (!source && current === 'None')
    swap.warnings.push(
      consent('wider-exposure', `The new ${to} opens ${nameOf(resource)} to everyone who can reach it.`),
    )
  if (to !== 'HTTPRoute') {
    const lost = source && source.kind !== to ? carriedAnnotations(source, to, false).losses : []
    return { ...swap, warnings: [...traffic.losses, ...lost, ...swap.warnings] }
  }
  if (standIn && current === 'None') {
    const { edits, losses } = entryEdits(facts, standIn, remove.length > 0 ? {} : options)
    return { ...swap, patch: { verb: 'patch', object: standIn, edits }, warnings: losses }
  }
  const origin =
    source ?? required(facts.get(SERVICE, namespace, managed.service), `Service ${managed.service} in ${namespace}`)
  const { objects, losses } = makeEntry(facts, origin, to, traffic, options, {
    [ANNOTATIONS.standsInFor]: kindAndName(resource),
  })
  const effects = [
    ...(swap.effects ?? []),
    `The operator cannot make HTTPRoutes, so this one is made beside ${nameOf(resource)}, and outlives it.`,
  ]
  return { ...swap, create: objects, warnings: [...losses, ...swap.warnings], effects }
}

function summarise(
  resource: KubeObject,
  source: KubeObject | undefined,
  to: EntryKind | 'None',
  remove: KubeObject[],
): string {
  const [app, old] = [nameOf(resource), listed(remove.map(nameOf))]
  if (to === 'None') return `Leave ${app} with no entry point.`
  if (source?.kind === to)
    return remove.length > 0 ? `Keep the ${to} of ${app} and remove ${old}.` : `Change the ${to} of ${app}.`
  return `Reach ${app} through ${aKind(to)}${remove.length > 0 ? ` in place of ${old}` : ''}.`
}
