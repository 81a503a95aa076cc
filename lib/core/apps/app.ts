import { readTarget, type Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET } from '@/lib/core/kube/kinds'
import { type KubeObject, type Pod, refOf, type Workload } from '@/lib/core/kube/objects'
import { formatSelector } from '@/lib/core/kube/selector'
import { type Chain, chainOf, findIn, isOwnedBy } from '@/lib/core/owners/chain'
import { appKindOf } from '@/lib/core/owners/owners'
import { compareText } from '@/lib/core/words'

export const WORKLOAD_KINDS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET]

export interface Component {
  /** `web` for an operator's workload; a lone workload's own name. */
  name: string
  workload: Workload
}

export interface App {
  /** An operator's resource, or else a lone workload. */
  root: KubeObject
  components: Component[]
}

const FIRST = ['web', 'task']

export function compareComponents(a: { name: string }, b: { name: string }): number {
  const rank = ({ name }: { name: string }): number => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length)
  return rank(a) - rank(b) || compareText(a.name, b.name)
}

/** The app that the start of a chain belongs to. */
export function appIn(facts: Facts, chain: Chain): App {
  const resource = chain.find(({ ref, object }) => object && appKindOf(ref))?.object
  const kind = resource && appKindOf(resource)
  const workload = findIn<Workload>(chain, ...WORKLOAD_KINDS)
  if (!resource || !kind) {
    return {
      root: workload ?? chain[0].object,
      components: workload ? [{ name: workload.metadata.name, workload }] : [],
    }
  }
  const { namespace, name } = refOf(resource)
  const siblings = WORKLOAD_KINDS.flatMap((listed) => facts.list<Workload>(listed, namespace).value ?? [])
  const others = siblings.filter((other) => isOwnedBy(other, resource) && other.metadata.uid !== workload?.metadata.uid)
  const components = [...(workload ? [workload] : []), ...others].map((owned) => ({
    name: kind.componentOf(owned.metadata.name, name),
    workload: owned,
  }))
  return { root: resource, components: components.sort(compareComponents) }
}

export function appOf(facts: Facts, target: Target): App {
  return appIn(facts, chainOf(facts, readTarget(facts, target)))
}

/** Undefined if the caller may not list them. */
export function podsOf(facts: Facts, workload: Workload): Pod[] | undefined {
  const labelSelector = formatSelector(workload.spec?.selector)
  return facts.list<Pod>(POD, workload.metadata.namespace ?? '', { labelSelector }).value
}
