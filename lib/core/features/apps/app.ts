import { CRON_JOB, JOB, ROLLOUT } from '@/lib/core/model/workload-kinds'
import { withTemplate } from '@/lib/core/features/rollouts/rollout'
import type { AppRules } from './owner-rules'
import { podRow } from '@/lib/core/features/pods/pod-row'
import { type Chain, findIn, isOwnedBy, readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { DAEMON_SET, DEPLOYMENT, type Kind, POD, STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, type Pod, refOf, type Workload } from '@/lib/core/model/objects'
import { type AppKind, ask, findAppKind } from '@/lib/core/model/owner'
import { formatSelector } from '@/lib/core/model/selector'
import { readTarget, type Target } from '@/lib/core/model/target'
import { compareText } from '@/lib/core/model/words'

export const WORKLOAD_KINDS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET]
/** Every kind that is an app by itself. */
export const LONE_APP_KINDS: Kind[] = [...WORKLOAD_KINDS, ROLLOUT, CRON_JOB, JOB]

export interface Component {
  /** `web` for an operator's workload; a lone workload's own name. */
  name: string
  workload: Workload
}

export interface App {
  /** An operator's resource, or else a lone workload. */
  root: KubeObject
  components: Component[]
  /** Kinds that could not be listed, of which it may have more components. */
  unreadKinds?: string[]
}

export function sortComponents<Named extends { name: string }>(components: Named[], kind?: AppKind): Named[] {
  const leading = kind?.leading ?? []
  const rank = ({ name }: Named): number => (leading.includes(name) ? leading.indexOf(name) : leading.length)
  return components.sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name))
}

/** The nearest workload in a chain, Argo Rollouts included. */
export function findWorkload(chain: Chain): Workload | undefined {
  return findIn(chain, ...WORKLOAD_KINDS, ROLLOUT)
}

/** The workloads of a namespace that the caller may list, Argo Rollouts included. */
export function listWorkloads(facts: Facts, namespace: string): Workload[] {
  const found = [...WORKLOAD_KINDS, ROLLOUT].flatMap((kind) => ifReadable(facts.list(kind, namespace)) ?? [])
  return found.map((workload) => withTemplate(facts, workload))
}

/** An object's chain; or, if its workload only lends its template to another, the chain of that one. */
export function readServingChain(facts: Facts, object: KubeObject): Chain {
  const chain = readOwnerChain(facts, object)
  const workload = findWorkload(chain)
  const serving = workload && ask(facts, (owner: AppRules) => owner.servedBy?.(facts, workload))
  return serving ? readOwnerChain(facts, serving) : chain
}

/** The app that the start of a chain belongs to. */
export function appIn(facts: Facts, chain: Chain): App {
  const cronJob = findIn(chain, CRON_JOB)
  if (cronJob) return { root: cronJob, components: [] }
  const resource = chain.find(({ ref, object }) => object && findAppKind(facts, ref))?.object
  const kind = resource && findAppKind(facts, resource)
  const found = findWorkload(chain)
  const workload = found && withTemplate(facts, found)
  if (!resource || !kind) {
    return {
      root: workload ?? findIn(chain, JOB) ?? chain[0].object,
      components: workload ? [{ name: workload.metadata.name, workload }] : [],
    }
  }
  const { namespace, name } = refOf(resource)
  const siblings = WORKLOAD_KINDS.flatMap((listed) => ifReadable(facts.list(listed, namespace)) ?? [])
  const others = siblings.filter((other) => isOwnedBy(other, resource) && other.metadata.uid !== workload?.metadata.uid)
  const components = [...(workload ? [workload] : []), ...others].map((owned) => ({
    name: kind.nameComponent(owned.metadata.name, name),
    workload: owned,
  }))
  const own = ask(facts, (owner: AppRules) => owner.podComponent?.(facts, resource))
  if (own && !components.some((component) => component.name === own.name)) components.push(own)
  const unreadKinds = WORKLOAD_KINDS.filter((one) => isUnknown(facts.list(one, namespace))).map((one) => `${one.kind}s`)
  return { root: resource, components: sortComponents(components, kind), unreadKinds }
}

export function readApp(facts: Facts, target: Target): App {
  return appIn(facts, readServingChain(facts, readTarget(facts, target)))
}

/** Undefined if the caller may not list them. */
export function readPods(facts: Facts, workload: Workload): Pod[] | undefined {
  const labelSelector = formatSelector(workload.spec?.selector)
  return ifReadable(facts.list(POD, workload.metadata.namespace ?? '', { labelSelector }))
}

/** A selector may also match another workload's pods, as a canary's. Undefined if the caller may not list pods. */
export function ownPods(facts: Facts, workload: Workload): Pod[] | undefined {
  return readPods(facts, workload)?.filter(
    (pod) => podRow(pod).workload === `${workload.kind}/${workload.metadata.name}`,
  )
}
