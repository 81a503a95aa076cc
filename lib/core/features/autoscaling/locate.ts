import { appIn, findWorkload, readServingChain } from '@/lib/core/features/apps/app'
import { findHpas, findScaledResource } from '@/lib/core/features/scaling/bounds'
import { isScalableWorkload } from '@/lib/core/features/scaling/own-count'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { HPA, isKind, kindOf } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, type Target } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import type { AutoscaleQuestion } from './owner-rules'

/** An HPA whose workload is gone, or hidden from the caller, can still be edited and removed. */
export type Located = AutoscaleQuestion | { facts: Facts; hpa: Hpa; workload?: undefined }

/** The workload that an HPA or anything else with a `scaleTargetRef` aims at. */
export function findScaleTarget(facts: Facts, { metadata, spec }: KubeObject): Workload | undefined {
  const aim = (spec as Partial<Hpa['spec']>)?.scaleTargetRef
  const kind = aim && kindOf<Workload>({ apiVersion: aim.apiVersion || 'apps/v1', kind: aim.kind || 'Deployment' })
  return kind && ifReadable(facts.get(kind, metadata.namespace ?? '', aim.name))
}

function nameComponent(facts: Facts, object: KubeObject, named?: string): { name: string; workload: Workload } {
  const chain = readServingChain(facts, object)
  const { root, components } = appIn(facts, chain)
  const uid = findWorkload(chain)?.metadata.uid
  const implied = components.find(({ workload }) => workload.metadata.uid === uid)
  const wanted = named ?? implied?.name ?? ask(facts, (owner) => owner.autoscaledComponent?.(root))
  const found = (implied ? [implied] : components).find(({ name }) => name === wanted)
  if (found) return found
  if (components.length === 0) throw new Problem(409, 'not-scalable', `${nameOf(object)} has no workload to autoscale.`)
  const choices = listed(
    components.map(({ name }) => name),
    'disjunction',
  )
  const message = implied
    ? `${nameOf(implied.workload)} is not a "${named}" component. Leave the component out.`
    : `An autoscaler belongs to one component of ${nameOf(root)}. Name it: ${choices}.`
  throw new Problem(400, 'bad-component', message, { field: 'component' })
}

/** An operator's resource with `/scale`, or the pods that it makes itself, stand for the component behind that count. */
function locateBehindScale(
  facts: Facts,
  object: KubeObject,
  named?: string,
): { component: string; workload: Workload } | undefined {
  const chain = readOwnerChain(facts, object)
  if (findWorkload(chain)) return undefined
  const { root, components } = appIn(facts, chain)
  const found = components.find(({ name, workload }) => (named ?? name) === name && findScaledResource(facts, workload))
  if (!found) return undefined
  const summed = isScalableWorkload(found.workload)
    ? undefined
    : ask(facts, (owner) => owner.podSet?.(facts, refOf(root)))
  return { component: found.name, workload: summed ?? found.workload }
}

function soleHpa(facts: Facts, workload: Workload): Hpa | undefined {
  const hpas = required(findHpas(facts, workload), `the autoscalers in ${workload.metadata.namespace}`)
  if (hpas.length <= 1) return hpas[0]
  const names = listed(hpas.map(({ metadata }) => metadata.name))
  const message = `Autoscalers ${names} all target ${nameOf(workload)}. Name the one to edit or remove as the target.`
  throw new Problem(409, 'two-autoscalers', message)
}

/** The same question whether the target is the app, its workload, a pod or the HPA. */
export function locate(facts: Facts, target: Target, named?: string): Located {
  const object = readTarget(facts, target)
  const aim = findScaleTarget(facts, object)
  const hpa = isKind(object, HPA) ? (object as Hpa) : undefined
  if (hpa && !aim) return { facts, hpa }
  const scaled = locateBehindScale(facts, aim ?? object, named)
  if (scaled)
    return {
      facts,
      chain: readOwnerChain(facts, scaled.workload),
      ...scaled,
      hpa: hpa ?? soleHpa(facts, scaled.workload),
    }
  const other = aim && !isScalableWorkload(aim) && { name: aim.metadata.name, workload: aim }
  const { name: component, workload } = other || nameComponent(facts, aim ?? object, named)
  if (!aim && !isScalableWorkload(workload)) {
    throw new Problem(409, 'not-scalable', `${nameOf(workload)} runs one pod on each node, so it cannot be autoscaled.`)
  }
  // An HPA on a Deployment that only lends its template scales no pod that serves.
  if (hpa && aim?.metadata.uid !== workload.metadata.uid) return { facts, hpa }
  return { facts, chain: readOwnerChain(facts, workload), workload, component, hpa: hpa ?? soleHpa(facts, workload) }
}
