import { isOwnedBy } from '@/lib/core/model/chain'
import { HTTP_ROUTE, type HttpRoute, INGRESS, type Ingress, ROUTE, type Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { isKind, type Kind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { consent, notice, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { readHttpRoute, writeHttpRoutes } from './http-route'
import { readIngress, writeIngress } from './ingress'
import { ENTRY_KINDS, type EntryKind, type EntryOptions } from './inputs'
import { readRoute, writeRoutes } from './route'
import { addressOf, type Blank, type Traffic, type Written } from './traffic'

export const KINDS: Record<EntryKind, Kind> = { Route: ROUTE, Ingress: INGRESS, HTTPRoute: HTTP_ROUTE }

const NOT_SERVED: Record<EntryKind, string> = {
  Route: 'This cluster does not serve Routes, which come with OpenShift.',
  Ingress: 'This cluster does not serve Ingresses.',
  HTTPRoute: 'This cluster does not serve HTTPRoutes. Install the Gateway API to use them.',
}

export function unserved(facts: Facts, kind: EntryKind): Problem | undefined {
  return facts.resource(KINDS[kind]) ? undefined : new Problem(409, 'not-served', NOT_SERVED[kind], { field: 'to' })
}

export function isEntryPoint(object: KubeObject): boolean {
  return isKind(object, ...Object.values(KINDS))
}

/** The namespace's entry points that the caller may list. */
export function listEntryPoints(facts: Facts, namespace: string): KubeObject[] {
  return ENTRY_KINDS.flatMap((kind) => ifReadable(facts.list(KINDS[kind], namespace)) ?? [])
}

/** The kinds of entry point that the caller may not list, and that may therefore exist unseen. */
export function unseenKinds(facts: Facts, namespace: string): EntryKind[] {
  return ENTRY_KINDS.filter((kind) => isUnknown(facts.list(KINDS[kind], namespace)))
}

/** `doubt` ends the sentence: "another may already serve this address". */
export function warnUnseen(facts: Facts, namespace: string, doubt: string): Warning[] {
  const kinds = unseenKinds(facts, namespace)
  if (kinds.length === 0) return []
  return [
    notice('unseen-entry-points', `You may not list every kind of entry point (${kinds.join(', ')}), so ${doubt}.`),
  ]
}

/** Whether `entry` is one of `others`, or was generated from one. */
export function isAmong(entry: KubeObject, others: KubeObject[]): boolean {
  return others.some((other) => nameOf(other) === nameOf(entry) || isOwnedBy(entry, other))
}

export function readTraffic(facts: Facts, entry: KubeObject): Traffic {
  if (isKind(entry, ROUTE)) return readRoute(facts, entry as Route)
  return isKind(entry, HTTP_ROUTE) ? readHttpRoute(facts, entry as HttpRoute) : readIngress(facts, entry as Ingress)
}

export function leadsTo(facts: Facts, entry: KubeObject, service: string): boolean {
  return readTraffic(facts, entry).rules.some(({ backends }) => backends.some((backend) => backend.service === service))
}

export function writeTraffic(
  facts: Facts,
  to: EntryKind,
  traffic: Traffic,
  blank: Blank,
  options: EntryOptions,
): Written {
  const write = { Route: writeRoutes, Ingress: writeIngress, HTTPRoute: writeHttpRoutes }[to]
  const written = write(facts, traffic, blank, options)
  if (written.objects.length > 0) return written
  const reasons = written.losses.map(({ message }) => message).join(' ')
  const advice = traffic.rules.some(({ backends }) => backends.length > 0)
    ? 'Give a path to serve as a prefix, or keep the entry point as it is.'
    : 'There is no Service to route to.'
  throw new Problem(409, 'nothing-carries-over', `Nothing would be left for the ${to} to serve. ${reasons} ${advice}`)
}

export function aKind(kind: EntryKind): string {
  return `${kind === 'Route' ? 'a' : 'an'} ${kind}`
}

export function cutOff(facts: Facts, entries: KubeObject[]): Warning[] {
  const addresses = new Set(entries.flatMap((entry) => readTraffic(facts, entry).rules.map(addressOf)))
  const where = addresses.size > 0 ? ` at ${listed([...addresses])}` : ''
  return entries.length > 0
    ? [consent('entry-point-removed', `Clients of ${listed(entries.map(nameOf))}${where} are cut off.`)]
    : []
}
