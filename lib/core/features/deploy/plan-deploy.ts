import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { admissionCheck } from '@/lib/core/features/exposure/admission'
import { isEntryPoint } from '@/lib/core/features/exposure/entry-points'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { changedFields } from '@/lib/core/model/fields'
import { notKept } from '@/lib/core/model/kept'
import { isKind, kindOf, NAMESPACE, qualifiedName, SERVICE, STATEFUL_SET, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Service, type Workload } from '@/lib/core/model/objects'
import { findAppKind } from '@/lib/core/model/owner'
import { type Check, consent, notice, type Plan, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { redact } from '@/lib/core/model/redact'
import { counted, listed } from '@/lib/core/model/words'
import { MADE_FOR } from './made-for'
import { DEPLOY_ANNOTATION, withDeployNote } from './deploy-annotation'
import type { DeployDetails } from './details'
import { warnOfNodeFit } from './node-fit'
import { forecastDeploy } from './quota-rows'
import { warnOfMissing } from './references'
import { findTemplate, type Order, type Template } from './template'
import { trialPod } from './trial-pod'
import { parseValues } from './values'

/** A template reaches no further than the namespace that it is deployed to. */
function placed(facts: Facts, template: Template, object: KubeObject, namespace: string): KubeObject {
  const resource = facts.resource(kindOf(object))
  const refuse = (cause: string): Problem =>
    new Problem(409, 'bad-template', `Template ${template.name} ${cause}`, { field: 'template' })
  if (!resource) throw refuse(`makes ${qualifiedName(kindOf(object))}, which this cluster does not serve.`)
  if (template.makesNamespace && isKind(object, NAMESPACE)) return object
  if (!resource.namespaced)
    throw refuse(`makes ${nameOf(object)}, which is in no namespace. Create that by other means.`)
  if (typeof object.metadata.name !== 'string') throw refuse(`gives a ${object.kind} no name with these values.`)
  // An object saved by `kubectl get` also has a status and what the server assigned.
  const { apiVersion, kind, status, metadata, ...content } = object
  const { name, labels, annotations, finalizers } = metadata
  return JSON.parse(
    JSON.stringify({ apiVersion, kind, metadata: { name, namespace, labels, annotations, finalizers }, ...content }),
  )
}

/** Whether an earlier run of this same deploy made it. An autoscaler or a person may have scaled it since. */
function isMade(wanted: KubeObject, live: KubeObject): boolean {
  // A removal keeps the volume, and the app's next deploy takes it up.
  const owner = isKind(wanted, VOLUME_CLAIM) && wanted.metadata.labels?.[MADE_FOR]
  if (owner) return live.metadata.labels?.[MADE_FOR] === owner && !live.metadata.deletionTimestamp
  const differences = notKept(changedFields({ verb: 'create', object: wanted }), live)
  const marked = live.metadata.annotations?.[DEPLOY_ANNOTATION] === wanted.metadata.annotations?.[DEPLOY_ANNOTATION]
  return marked && !live.metadata.deletionTimestamp && differences.every(({ path }) => path === '/spec/replicas')
}

function remainder(facts: Facts, objects: KubeObject[]): KubeObject[] {
  const live = objects.map((object) =>
    ifReadable(facts.get(kindOf(object), object.metadata.namespace!, object.metadata.name)),
  )
  const missing = objects.filter((_, index) => !live[index])
  const clashing = objects.filter(
    (object, index) => live[index] && (missing.length === 0 || !isMade(object, live[index])),
  )
  const taken = clashing.find(isWorkload) ?? clashing[0]
  if (!taken) return missing
  if (isKind(taken, NAMESPACE))
    throw new Problem(409, 'name-taken', `${nameOf(taken)} already exists. Choose another name.`, {
      field: 'namespace',
    })
  const message = `${nameOf(taken)} already exists in ${taken.metadata.namespace}. Choose another name.`
  throw new Problem(409, 'name-taken', message, { field: 'name' })
}

function isWorkload(object: KubeObject): object is Workload {
  return isKind(object, ...WORKLOAD_KINDS)
}

function exposureWarnings(objects: KubeObject[]): Warning[] {
  const isOpen = (object: KubeObject): boolean =>
    isKind(object, SERVICE) && ['NodePort', 'LoadBalancer'].includes((object as Service).spec?.type ?? '')
  const open = objects.filter((object) => isEntryPoint(object) || isOpen(object))
  if (open.length === 0) return []
  return [consent('wider-exposure', `${listed(open.map(nameOf))} will open the app to everyone who can reach it.`)]
}

function privilegeWarnings(workload: Workload): Warning[] {
  const pod = workload.spec?.template?.spec
  const containers = [...(pod?.initContainers ?? []), ...(pod?.containers ?? [])]
  const reachesNode =
    pod?.hostNetwork ||
    pod?.hostPID ||
    pod?.volumes?.some(({ hostPath }) => hostPath) ||
    containers.some(({ securityContext }) => securityContext?.privileged)
  return reachesNode
    ? [consent('privileged', `The pods of ${nameOf(workload)} get access to the nodes that they run on.`)]
    : []
}

function deployChecks(object: KubeObject): Check[] {
  const ref = refOf(object)
  if (isWorkload(object)) return [{ type: 'rollout', object: ref }]
  if (isEntryPoint(object)) return [admissionCheck(ref)]
  return [{ type: 'holds', object: ref, holds: {}, waiting: `Waiting for ${nameOf(ref)} to be made.` }]
}

function checkPlace(facts: Facts, { kinds: [kind] }: Template, namespace: string): void {
  if (kind && !facts.can({ verb: 'create', kind, namespace }) && !facts.can({ verb: 'get', kind, namespace })) {
    const message = `You may not deploy in ${namespace}. Choose a namespace of yours, or ask the cluster’s administrator for access.`
    throw new Problem(403, 'forbidden', message, { field: 'namespace' })
  }
  if (facts.get(NAMESPACE, '', namespace).gap === 'missing') {
    throw new Problem(404, 'not-found', `Namespace ${namespace} does not exist.`, { field: 'namespace' })
  }
}

/** The API server cannot try an object in a namespace that is not there yet. */
function planNamespace(facts: Facts, template: Template, order: Order): Plan {
  const { namespace } = order
  const { objects: rendered, warnings = [], effects } = template.render(order, facts)
  const plain = rendered.map((object) => placed(facts, template, object, namespace))
  const objects = withDeployNote(plain, template.name, namespace)
  const missing = remainder(facts, objects)
  const [own] = objects as [KubeObject]
  const unchecked = notice(
    'name-unchecked',
    `You may not read namespaces, so it is not known whether ${namespace} is taken.`,
  )
  return {
    summary: `Make namespace ${namespace} for a new team.`,
    // So that it is in the history of that namespace.
    subject: { ...own, metadata: { ...own.metadata, namespace } },
    steps: missing.map((object) => ({ verb: 'create', object, unverifiable: object !== own && missing.includes(own) })),
    warnings: isUnknown(facts.get(NAMESPACE, '', namespace)) ? [...warnings, unchecked] : warnings,
    effects,
    expect: objects.flatMap(deployChecks),
    undo: { by: 'planner', memo: { namespace } },
    details: { quota: [], manifests: plain } satisfies DeployDetails,
  }
}

export function planDeploy(facts: Facts, templateName: string, given: Omit<Order, 'name'> & { name?: string }): Plan {
  const template = findTemplate(facts, templateName)
  const { namespace, name } = given
  const values = parseValues(template.schema, given.values)
  if (template.makesNamespace) return planNamespace(facts, template, { namespace, name: namespace, values })
  if (!name) throw new Problem(400, 'bad-input', 'name: Give the app a name.', { field: 'name' })
  checkPlace(facts, template, namespace)
  const rendered = template.render({ namespace, name, values }, facts)
  const plain = rendered.objects.map((object) => placed(facts, template, object, namespace))
  const objects = withDeployNote(plain, template.name, name)
  const subject = objects.find((object) => findAppKind(facts, object)) ?? objects.find(isWorkload) ?? objects[0]
  if (!subject)
    throw new Problem(400, 'bad-input', `With these values, ${template.title} makes nothing.`, { field: 'values' })

  const missing = remainder(facts, objects)
  const kept = objects.filter((object) => !missing.includes(object)).map(nameOf)
  const unchecked = missing.filter((object) => isUnknown(facts.get(kindOf(object), namespace, object.metadata.name)))
  const workloads = missing.filter(isWorkload).filter(({ spec }) => spec?.template)
  const quota = forecastDeploy(facts, namespace, missing)
  const stateful = objects.filter((object) => isKind(object, VOLUME_CLAIM, STATEFUL_SET) || findAppKind(facts, object))
  const loss = consent('data-loss', `Data kept in ${listed(stateful.map(nameOf))} may be lost for good.`)
  // A pod is refused while its ServiceAccount is still to be made, which would say nothing about the deploy.
  const triable = workloads.filter(
    ({ spec }) =>
      !missing.some((object) => nameOf(object) === `ServiceAccount ${spec!.template.spec?.serviceAccountName}`),
  )
  return {
    summary: `Deploy ${name} in ${namespace} from the ${template.title} template.`,
    subject,
    steps: missing.map((object) => ({ verb: 'create', object })),
    warnings: [
      ...exposureWarnings(missing),
      ...workloads.flatMap(privilegeWarnings),
      ...(rendered.warnings ?? []),
      ...quota.warnings,
      ...workloads.flatMap((workload) => warnOfNodeFit(facts, workload)),
      ...workloads.flatMap((workload) => warnOfMissing(facts, workload, objects.map(nameOf))),
      ...(unchecked.length > 0
        ? [
            notice(
              'name-unchecked',
              `${listed(unchecked.map(nameOf))} cannot be read. If one exists already, the deploy stops there.`,
            ),
          ]
        : []),
      ...(kept.length > 0
        ? [notice('resumed', `An earlier run of this deploy made ${listed(kept)}. Only the rest is made.`)]
        : []),
    ],
    effects: [
      ...workloads.flatMap((workload) =>
        workload.spec?.replicas === undefined
          ? []
          : `${nameOf(workload)} starts ${counted(workload.spec.replicas, 'pod')}.`,
      ),
      ...objects
        .filter((object) => findAppKind(facts, object))
        .map(
          (object) =>
            `The operator makes the pods and volumes of ${nameOf(object)}, so the quota forecast leaves them out.`,
        ),
    ],
    expect: [...objects.flatMap(deployChecks), ...(rendered.expect ?? [])],
    undo: {
      by: 'inverse',
      warnings: stateful.length > 0 ? [loss] : [],
    },
    trials: triable.map((workload) => trialPod(workload, workload.spec!.template)),
    details: {
      quota: quota.rows,
      manifests: plain.map((object) => redact(object.kind, object)),
    } satisfies DeployDetails,
  }
}
