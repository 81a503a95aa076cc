import { serviceReach } from '@/lib/core/features/exposure/allow-list'
import type { ServiceTypeAnswer, ServiceTypeQuestion } from '@/lib/core/features/exposure/owner-rules'
import { required } from '@/lib/core/model/facts'
import { SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { AppKind, Owner } from '@/lib/core/model/owner'
import type { Edits } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import type { Labels } from '@/lib/core/model/selector'
import {
  checkWritable,
  type Declaration,
  describeApp,
  fill,
  findApp,
  isMet,
  listParts,
  nameComponent,
} from './described-app'
import { ownPodsComponent } from './own-pods'
import type { OwnerFile } from './owner-file'
import { declaredRelease } from './release'
import { declaredScaling } from './scaling'

declare module '@/lib/core/model/owner' {
  interface Owner {
    /** The owner file that it was made from. */
    declaration?: Declaration
    /** Why an owner file cannot be used. Such an owner answers nothing. */
    fault?: string
  }
}

function serviceType(declaration: Declaration, question: ServiceTypeQuestion): ServiceTypeAnswer | undefined {
  const { facts, chain, service: named, to, sourceRanges } = question
  const app = findApp(facts, declaration, chain)
  if (!app) return undefined
  const { resource } = app
  const { namespace, name } = refOf(resource)
  const rules = declaration.file.services.filter(({ type }) => type).map((rule) => fill(rule, { name }))
  const alone = rules.length === 1 && chain[0].object.metadata.uid === resource.metadata.uid
  const rule = named ? rules.find((one) => one.name === named.metadata.name) : alone ? rules[0] : undefined
  if (!rule?.type) return undefined
  checkWritable(app, rule.type, rule.sourceRanges)
  const service = named ?? required(facts.get(SERVICE, namespace, rule.name), `Service ${rule.name} in ${namespace}`)
  const from = serviceReach(service)
  const listed = rule.sourceRanges ? valueAt(resource, rule.sourceRanges) : undefined
  const kept = Array.isArray(listed) ? listed.map(String) : from.ranges
  const ranges = to === 'LoadBalancer' ? (sourceRanges ?? kept) : []
  const edits: Edits = (valueAt(resource, rule.type) ?? from.type) === to ? {} : { [rule.type]: to }
  if (rule.sourceRanges) edits[rule.sourceRanges] = ranges.length > 0 ? ranges : undefined
  else if (to === 'LoadBalancer' && ranges.join() !== kept.join()) {
    const message = `The owner file of ${nameOf(resource)} names no field for an allow-list, so its operator would not keep one.`
    throw new Problem(409, 'operator-owned', message, { field: 'sourceRanges' })
  }
  return {
    steps: [{ verb: 'patch', object: resource, edits }],
    moves: [{ service: refOf(service), from, to: { type: to, ranges } }],
  }
}

/** What the list of apps needs in order to count pods that an operator makes itself. */
export interface OwnPods {
  labels: Labels
  desired?: number
}

export function describeOwnPods(file: OwnerFile, resource: KubeObject): OwnPods | undefined {
  const { pods, replicas } = listParts(file, resource).find((part) => part.pods) ?? {}
  const desired = replicas && valueAt(resource, replicas)
  return pods && { labels: pods, desired: typeof desired === 'number' ? desired : undefined }
}

export function declareApp(file: OwnerFile): AppKind {
  return {
    kind: { group: file.group, kind: file.kind },
    leading: file.components.map(({ name }) => name),
    nameComponent: (workloadName, appName) => nameComponent(file, workloadName, appName),
    describe: (resource) => ({ phase: file.paused?.some((pause) => isMet(resource, pause)) ? 'Paused' : undefined }),
  }
}

/** An owner that answers from an owner file. All that it gives are patches of the operator's resource. */
export function declareOwner(declaration: Declaration): Owner {
  const { file } = declaration
  return {
    declaration,
    app: declareApp(file),
    podComponent(facts, resource) {
      const app = describeApp(facts, declaration, refOf(resource))
      return app && ownPodsComponent(app)
    },
    serviceType: (question) => serviceType(declaration, question),
    ...declaredScaling(declaration),
    ...declaredRelease(declaration),
  }
}
