import { dequal } from 'dequal'
import type { Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Secret } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS, kindAndName } from './annotations'
import { carriedAnnotations, carriedLabels } from './carried-metadata'
import { isAmong, isEntryPoint, listEntryPoints, readTraffic, warnUnseen, writeTraffic } from './entry-points'
import type { EntryKind, EntryOptions } from './inputs'
import { read } from './swap'
import { addressOf, loss, type Traffic, type Written } from './traffic'

/** Whether `live` is `wanted` as an earlier run of the same change left it. */
function isMade(facts: Facts, wanted: KubeObject, live: KubeObject): boolean {
  if (live.metadata.annotations?.[ANNOTATIONS.madeFrom] !== wanted.metadata.annotations?.[ANNOTATIONS.madeFrom])
    return false
  if (!isEntryPoint(wanted)) return dequal((wanted as Secret).data, (live as Secret).data)
  const [rules, liveRules] = [readTraffic(facts, wanted).rules, readTraffic(facts, live).rules]
  const generated =
    live.kind === 'Route' && (!(live as Route).spec?.host || live.metadata.annotations?.[HOST_GENERATED])
  return dequal(
    rules.map((rule) => ({ ...rule, host: rule.host ?? (generated ? liveRules[0]?.host : undefined) })),
    liveRules,
  )
}

const HOST_GENERATED = 'openshift.io/host.generated'
const SPARE_NAMES = 20

/** New objects of kind `to`, under the first name that is free or already theirs. `origin` lends its name and metadata. */
export function makeEntry(
  facts: Facts,
  origin: KubeObject,
  to: EntryKind,
  traffic: Traffic,
  options: EntryOptions,
  marks: Record<string, string> = {},
): Written {
  const { namespace, name } = refOf(origin)
  const carried = isEntryPoint(origin) ? carriedAnnotations(origin, to) : { annotations: {}, losses: [] }
  const annotations = { ...carried.annotations, [ANNOTATIONS.madeFrom]: kindAndName(origin), ...marks }
  const labels = carriedLabels(origin)
  for (let attempt = 0; attempt < SPARE_NAMES; attempt++) {
    const suffix = attempt === 0 ? '' : `-${to.toLowerCase()}${attempt === 1 ? '' : attempt}`
    const blank = { namespace, name: name + suffix, annotations, ...(Object.keys(labels).length > 0 && { labels }) }
    const { objects, losses } = writeTraffic(facts, to, traffic, blank, options)
    const fits = (wanted: KubeObject): boolean => {
      const live = ifReadable(facts.get(kindOf(wanted), namespace, wanted.metadata.name))
      return !live || isMade(facts, wanted, live)
    }
    if (objects.every(fits))
      return {
        objects,
        losses: [
          ...traffic.losses,
          ...losses,
          ...carried.losses,
          ...hostless(to, origin, traffic),
          ...plainHttpLoss(facts, origin, objects),
        ],
      }
  }
  throw new Problem(409, 'name-taken', `${nameOf(origin)} has too many entry points named after it. Remove one first.`)
}

/** An Ingress with TLS also answers on plain HTTP. An HTTPRoute on an HTTPS listener does not. */
function plainHttpLoss(facts: Facts, origin: KubeObject, made: KubeObject[]): Warning[] {
  const routes = origin.kind === 'Ingress' ? made.filter(({ kind }) => kind === 'HTTPRoute') : []
  const rules = routes.flatMap((route) => readTraffic(facts, route).rules)
  const hosts = new Set(rules.filter(({ tls }) => tls && tls.plainHttp !== 'Allow').map(({ host }) => host ?? '*'))
  if (hosts.size === 0) return []
  return [
    loss(
      'plain-http',
      `Plain HTTP to ${listed([...hosts])} is no longer served or redirected to HTTPS, unless the Gateway does so.`,
    ),
  ]
}

function hostless(to: EntryKind, origin: KubeObject, { rules }: Traffic): Warning[] {
  if (to !== 'Route' || !isEntryPoint(origin) || rules.every(({ host }) => host)) return []
  return [
    loss(
      'host',
      `${nameOf(origin)} answers for any host, which a Route cannot. The cluster will make one up, unless you give it.`,
    ),
  ]
}

/** The API accepts a second claim on an address; the router then serves only the older one. */
export function clashes(facts: Facts, namespace: string, { rules }: Traffic, own: KubeObject[]): Warning[] {
  const wanted = rules.filter(({ host }) => host).map(addressOf)
  if (wanted.length === 0) return []
  const taken = listEntryPoints(facts, namespace)
    .filter(
      (entry) =>
        !isAmong(
          entry,
          own.map((object) => read(facts, refOf(object)) ?? object),
        ),
    )
    .flatMap((entry) => {
      const shared = readTraffic(facts, entry)
        .rules.map(addressOf)
        .find((address) => wanted.includes(address))
      return shared
        ? [notice('host-taken', `${nameOf(entry)} already serves ${shared}, and the older claim usually wins.`)]
        : []
    })
  return [...taken, ...warnUnseen(facts, namespace, 'another may already serve this address')]
}

/** Not an error: a certificate issuer may be about to make it. */
export function absentSecret(facts: Facts, namespace: string, name?: string | null): Warning[] {
  if (!name || facts.get(SECRET, namespace, name).gap !== 'missing') return []
  return [
    loss(
      'certificate',
      `Secret ${name} does not exist. Until it does, the host gets a default certificate, or is not served.`,
    ),
  ]
}
