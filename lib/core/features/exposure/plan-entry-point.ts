import { appIn } from '@/lib/core/features/apps/app'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, optional } from '@/lib/core/model/facts'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Service } from '@/lib/core/model/objects'
import { appKinds, ask } from '@/lib/core/model/owner'
import { consent, type Plan } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { readTarget, resolveResource, type Target } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS } from './annotations'
import { warnOfCertificate } from './certificate-status'
import { entryEdits } from './entry-edits'
import {
  aKind,
  cutOff,
  isEntryPoint,
  KINDS,
  leadsTo,
  listEntryPoints,
  readTraffic,
  unserved,
  warnUnseen,
} from './entry-points'
import { fromLists } from '@/lib/core/model/from-lists'
import { chooseGateway, listenersFor } from './gateways'
import type { EntryKind, EntryOptions, ScopedOptions } from './inputs'
import { absentSecret, clashes, makeEntry } from './make-entry'
import { carriedOver, listManagedEntries, managedSwap, standsInFor } from './managed-swap'
import { refuseOption, withOptions } from './overrides'
import type { ManagedEntry, ManagedKind } from './owner-rules'
import { servicePort } from './ports'
import { soleService } from './services'
import { planSwap, type Swap } from './swap'
import type { Rule, Traffic } from './traffic'
import { annotationLosses } from '@/lib/core/features/gateway/annotation-losses'
import { toWarning } from '@/lib/core/features/gateway/loss'
import { readNginx } from '@/lib/core/features/gateway/nginx-class'
import { listSuccessors, type MoveOptions, planMove } from '@/lib/core/features/gateway/plan-move'
import { INGRESS, type Ingress } from '@/lib/core/model/entry-kinds'

type To = EntryKind | 'None'

function managerIn(facts: Facts, object: KubeObject | undefined): ManagedEntry | undefined {
  return object && ask(facts, (owner) => owner.managedEntry?.({ facts, chain: readOwnerChain(facts, object) }))
}

/** The operator whose resource decides this entry point, or the entry point of this Service or app. */
export function findManagedEntry(facts: Facts, object: KubeObject): ManagedEntry | undefined {
  if (isKind(object, SERVICE)) {
    const managed = managerIn(facts, object)
    return managed?.service === object.metadata.name ? managed : undefined
  }
  if (!isEntryPoint(object) || !object.metadata.annotations?.[ANNOTATIONS.standsInFor]) return managerIn(facts, object)
  const backend = readTraffic(facts, object).rules[0]?.backends[0]?.service
  const managed = managerIn(
    facts,
    backend ? optional(facts.get(SERVICE, refOf(object).namespace, backend), `Service ${backend}`) : undefined,
  )
  return managed && standsInFor(object, managed.resource) ? managed : undefined
}

export function findGenerator(facts: Facts, entry: KubeObject): KubeObject | undefined {
  // This is asked of every entry point in a namespace, so it must not cost a request for each.
  if (!entry.metadata.ownerReferences?.some(({ kind }) => kind in KINDS)) return undefined
  return ask(facts, (owner) => owner.generatedFrom?.({ facts, chain: readOwnerChain(fromLists(facts), entry) }))
}

/** What took the place of an entry point that is gone, so that a finished change plans to nothing. */
function findSuccessor(facts: Facts, { namespace, name }: Target, kind: string, to: To): KubeObject | undefined {
  const routes =
    to === 'HTTPRoute' ? listSuccessors(facts, { apiVersion: '', kind, metadata: { namespace, name } }) : []
  const made =
    routes[0] ??
    listEntryPoints(facts, namespace).find(
      (entry) =>
        entry.kind === to &&
        entry.metadata.annotations?.[ANNOTATIONS.madeFrom] === `${kind}/${name}` &&
        !findGenerator(facts, entry),
    )
  const resources = appKinds(facts).flatMap((app) => ifReadable(facts.list(app.kind, namespace)) ?? [])
  return (
    made ??
    resources.find((resource) => {
      const managed = managerIn(facts, resource)
      return managed?.current === to && (managed.names as Record<string, string>)[kind] === name
    })
  )
}

function planEntryRelease(facts: Facts, entries: KubeObject[]): Partial<Swap> {
  const [release] = entries.flatMap(
    (entry) => ask(facts, (owner) => owner.releaseEntry?.({ facts, chain: readOwnerChain(facts, entry) })) ?? [],
  )
  return release ? { ...release, released: true } : {}
}

function replace(facts: Facts, source: KubeObject, to: To, options: ScopedOptions): Swap {
  const { namespace } = refOf(source)
  const removal = { subject: source, remove: [source], ...planEntryRelease(facts, [source]) }
  if (to === 'None') return { ...removal, summary: `Remove ${nameOf(source)}.`, warnings: cutOff(facts, [source]) }

  const traffic = withOptions(facts, namespace, readTraffic(facts, source), options)
  if (source.kind === to) {
    const { edits, losses } = entryEdits(facts, source, options)
    const warnings = [
      ...losses,
      ...absentSecret(facts, namespace, options.tlsSecret),
      ...warnOfCertificate(facts, namespace, options.tlsSecret, traffic.rules),
      ...clashes(facts, namespace, traffic, [source]),
    ]
    return {
      summary: `Change ${nameOf(source)}.`,
      subject: source,
      patch: { verb: 'patch', object: source, edits },
      warnings,
    }
  }
  const { objects, losses } = makeEntry(facts, source, to, traffic, options)
  return {
    ...removal,
    summary: `Replace ${nameOf(source)} with ${listed(objects.filter(isEntryPoint).map(nameOf))}.`,
    create: objects,
    warnings: [
      ...losses,
      ...absentSecret(facts, namespace, options.tlsSecret),
      ...warnOfCertificate(facts, namespace, options.tlsSecret, traffic.rules),
      ...clashes(facts, namespace, traffic, [source, ...objects]),
    ],
  }
}

/** A new entry point has TLS wherever that takes no certificate of the app's own. */
function hasDefaultTls(facts: Facts, namespace: string, to: EntryKind, { gateway, host }: EntryOptions): boolean {
  if (to !== 'HTTPRoute') return to === 'Route'
  return listenersFor(chooseGateway(facts, namespace, gateway), namespace, host).some(
    ({ protocol }) => protocol === 'HTTPS',
  )
}

function add(facts: Facts, service: Service, to: EntryKind, given: EntryOptions): Swap {
  const { namespace, name } = refOf(service)
  const options: EntryOptions = { ...(hasDefaultTls(facts, namespace, to, given) && { termination: 'edge' }), ...given }
  const rule: Rule = {
    path: '/',
    match: 'Prefix',
    backends: [{ service: name, port: servicePort(facts, namespace, name), weight: 1 }],
  }
  const traffic = withOptions(facts, namespace, { rules: [rule], losses: [] }, options)
  const { objects, losses } = makeEntry(facts, service, to, traffic, options)
  const opens = consent('wider-exposure', `The new ${to} opens ${nameOf(service)} to everyone who can reach it.`)
  return {
    summary: `Add ${aKind(to)} for ${nameOf(service)}${options.host ? ` at ${options.host}` : ''}.`,
    subject: service,
    create: objects,
    warnings: [
      opens,
      ...losses,
      ...absentSecret(facts, namespace, options.tlsSecret),
      ...warnOfCertificate(facts, namespace, options.tlsSecret, traffic.rules),
      ...clashes(facts, namespace, traffic, objects),
    ],
  }
}

function removeAll(facts: Facts, service: Service): Swap {
  const { namespace, name } = refOf(service)
  const remove = listEntryPoints(facts, namespace).filter(
    (entry) => leadsTo(facts, entry, name) && !findGenerator(facts, entry),
  )
  const shared = remove.find((entry) =>
    readTraffic(facts, entry).rules.some(({ backends }) => backends.some((other) => other.service !== name)),
  )
  if (shared)
    throw new Problem(
      409,
      'shared-entry-point',
      `${nameOf(shared)} also leads to other Services. Name it as the target to remove all of it.`,
    )
  const unseen = warnUnseen(facts, namespace, `${nameOf(service)} may stay exposed`)
  const warnings = [...cutOff(facts, remove), ...unseen.map((warning) => ({ ...warning, needsConsent: true }))]
  const summary = `Leave ${nameOf(service)} with no entry point${unseen.length > 0 ? ' that you can see' : ''}.`
  return { summary, subject: service, remove, ...planEntryRelease(facts, remove), warnings }
}

function swapFor(facts: Facts, named: KubeObject, to: To, options: ScopedOptions): Swap {
  const object = findGenerator(facts, named) ?? named
  const managed = findManagedEntry(facts, object)
  if (options.only && (managed || !isEntryPoint(object) || (options.only.host && object.kind !== 'Ingress')))
    refuseOption('only', `${nameOf(object)} has no such rules to choose among. Leave this out.`)
  if (managed) return managedSwap(facts, managed, object, to, options)
  if (isEntryPoint(object)) return replace(facts, object, to, options)
  const service = isKind(object, SERVICE)
    ? (object as Service)
    : soleService(facts, appIn(facts, readOwnerChain(facts, object)))
  if (!service)
    throw new Problem(409, 'no-service', `${nameOf(object)} has no Service to route to. Give it one first.`, {
      field: 'target',
    })
  return to === 'None' ? removeAll(facts, service) : add(facts, service, to, options)
}

/** Leaves what would be replaced in place. */
function keeping(swap: Swap): Swap {
  const made = swap.create?.filter(isEntryPoint) ?? []
  if (swap.patch || swap.released || made.length === 0)
    throw new Problem(
      400,
      'bad-option',
      'keep: Only an entry point that is replaced by another kind can be kept, and not one that an operator makes.',
      { field: 'keep' },
    )
  return swap.remove
    ? { ...swap, remove: [], summary: `Put ${listed(made.map(nameOf))} beside ${nameOf(swap.subject)}.` }
    : swap
}

export function planEntryPoint(
  facts: Facts,
  target: Target,
  to: To,
  options: ScopedOptions,
  move: MoveOptions = {},
): Plan {
  const refusal = to !== 'None' && unserved(facts, to)
  if (refusal) throw refusal
  const resource = resolveResource(facts, target)
  const gone = facts.get(resource, target.namespace, target.name).gap === 'missing'
  const successor = gone && findSuccessor(facts, target, resource.kind, to)
  if (successor)
    return planSwap(facts, {
      summary: `${resource.kind} ${target.name} is already replaced.`,
      subject: successor,
      warnings: [],
    })
  const named = readTarget(facts, target)
  const nginx = to === 'HTTPRoute' && isKind(named, INGRESS) ? readNginx(facts, named as Ingress) : undefined
  // A new host, path or port is no translation, and an operator's Ingress is changed through the operator.
  const isPlain = Object.keys(options).every((option) => option === 'gateway') && !findManagedEntry(facts, named)
  if (nginx && isPlain) return planMove(facts, nginx, { ...move, gateway: options.gateway })
  const swap = swapFor(facts, named, to, options)
  const guards = nginx
    ? annotationLosses(nginx.ingress, []).filter(({ guard, code }) => guard && code !== 'loses-access-control')
    : []
  swap.warnings.push(...guards.map(toWarning))
  return { ...planSwap(facts, move.keep ? keeping(swap) : swap), subject: named }
}

/** What an operator's entry point would be if no option were set, so that the form starts from what Apply writes. */
export function previewManaged(facts: Facts, { resource }: ManagedEntry, to: ManagedKind): Traffic | undefined {
  // A page that is only being looked at reads no private key.
  const blind: Facts = {
    ...facts,
    get: (kind, ...rest) => (kind.kind === 'Secret' ? { gap: 'forbidden' } : facts.get(kind, ...rest)),
  }
  const managed = managerIn(blind, resource)
  if (!managed || managed.current === to) return undefined
  try {
    const standIn = listManagedEntries(facts, managed).find(({ kind }) => kind === 'HTTPRoute')
    const { edits } = managed.write(to, carriedOver(facts, managed, to, standIn), {})
    return managerIn(blind, withValues(resource, edits))?.traffic(to, false)
  } catch (error) {
    if (isProblem(error)) return undefined
    throw error
  }
}
