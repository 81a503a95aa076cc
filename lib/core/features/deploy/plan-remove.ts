import { appIn, WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { leadsTo, listEntryPoints } from '@/lib/core/features/exposure/entry-points'
import { readOwnerChain } from '@/lib/core/model/chain'
import { HTTP_ROUTE, INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, isUnknown, required } from '@/lib/core/model/facts'
import {
  CONFIG_MAP,
  HPA,
  isKind,
  type Kind,
  kindOf,
  NAMESPACE,
  SECRET,
  SERVICE,
  STATEFUL_SET,
  VOLUME_CLAIM,
} from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { findAppKind } from '@/lib/core/model/owner'
import { consent, notice, type Plan, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { isMadeFor, MADE_FOR, madeForValue } from './made-for'
import { refuseClaimsInUse } from './claims-in-use'
import { DEPLOY_ANNOTATION, type DeployNote, readDeployNote } from './deploy-annotation'

function isSame(a: KubeObject, b: KubeObject): boolean {
  return nameOf(a) === nameOf(b)
}

/** The object that a deploy made, at or above this one. */
export function deployedRoot(facts: Facts, object: KubeObject): KubeObject | undefined {
  return readOwnerChain(facts, object).findLast((link) => link.object && readDeployNote(link.object))?.object
}

/** What is left of a deploy. An object that has since taken one of its names lacks the mark, and is not its own. */
function findDeployedObjects(facts: Facts, root: KubeObject, mark: DeployNote): KubeObject[] {
  const { namespace } = refOf(root)
  return mark.objects.flatMap((made) => {
    const { apiVersion, kind, name } = made
    const read = facts.get(kindOf(made), namespace, name)
    if (read.gap === 'missing' || read.gap === 'not-served') return []
    // Someone who can only request the removal need not read it: whoever approves plans it again.
    if (read.gap === 'forbidden' && !facts.can({ verb: 'delete', kind: kindOf(made), namespace, name })) {
      return { apiVersion, kind, metadata: { namespace, name } }
    }
    const live = required(read, `${nameOf(made)} in ${namespace}`)
    return live.metadata.annotations?.[DEPLOY_ANNOTATION] === root.metadata.annotations?.[DEPLOY_ANNOTATION] ? live : []
  })
}

/** The Secret, files and volume that releases have made for a workload since its deploy. */
function findAttached(facts: Facts, workload: KubeObject): KubeObject[] {
  const { namespace } = refOf(workload)
  const labelSelector = `${MADE_FOR}=${madeForValue(workload)}`
  return [SECRET, CONFIG_MAP, VOLUME_CLAIM]
    .flatMap((kind: Kind) => ifReadable(facts.list(kind, namespace, { labelSelector })) ?? [])
    .filter((object) => isMadeFor(object, workload))
}

function isUnder(facts: Facts, object: KubeObject, owners: KubeObject[]): boolean {
  return readOwnerChain(facts, object)
    .slice(1)
    .some((link) => owners.some((owner) => link.object && isSame(link.object, owner)))
}

/** The app's data volumes. Kubernetes deletes the `doomed` ones with their owner, whatever is chosen. */
function findVolumes(
  facts: Facts,
  root: KubeObject,
  members: KubeObject[],
): { own: KubeObject[]; doomed: KubeObject[]; unknown: boolean } {
  const app = appIn(facts, readOwnerChain(facts, root))
  const components = app.components.map(({ workload }) => workload)
  const sets = [...members, ...components].filter((object): object is Workload => isKind(object, STATEFUL_SET))
  const prefixes = sets.flatMap(({ metadata, spec }) =>
    (spec?.volumeClaimTemplates ?? []).map((claim) => `${claim.metadata?.name}-${metadata.name}`),
  )
  const claims =
    prefixes.length > 0 || members.some((object) => findAppKind(facts, object))
      ? facts.list(VOLUME_CLAIM, refOf(root).namespace)
      : { value: [] }
  const doomed = ifReadable(claims)?.filter((claim) => isUnder(facts, claim, members)) ?? []
  const ofSets =
    ifReadable(claims)?.filter(
      (claim) => prefixes.includes(/^(.*)-\d+$/.exec(claim.metadata.name)?.[1] ?? '') && !doomed.includes(claim),
    ) ?? []
  return {
    own: [...members.filter((object) => isKind(object, VOLUME_CLAIM)), ...ofSets],
    doomed,
    // A member that could not be read has no uid, and may have claim templates.
    unknown:
      isUnknown(claims) ||
      Boolean(app.unreadKinds?.includes('StatefulSets')) ||
      sets.some(({ metadata }) => !metadata.uid),
  }
}

/** Autoscalers and entry points that were added later, and that will lead nowhere. */
function leftBehind(facts: Facts, namespace: string, members: KubeObject[]): Warning[] {
  const names = members.map(nameOf)
  const services = members.filter((object) => isKind(object, SERVICE)).map(({ metadata }) => metadata.name)
  const others = [
    ...(ifReadable(facts.list(HPA, namespace)) ?? []).filter(
      ({ spec }) => spec && names.includes(nameOf(spec.scaleTargetRef)),
    ),
    ...listEntryPoints(facts, namespace).filter((entry) => services.some((service) => leadsTo(facts, entry, service))),
  ].filter((object) => !names.includes(nameOf(object)) && !isUnder(facts, object, members))
  const kinds: Kind[] = [HPA, ...(services.length > 0 ? [INGRESS, ROUTE, HTTP_ROUTE] : [])]
  const unread = kinds.filter((kind) => isUnknown(facts.list(kind, namespace))).map(({ kind }) => kind)
  return [
    ...(others.length > 0
      ? [
          notice(
            'left-behind',
            `The deploy did not make ${listed(others.map(nameOf))}, which will stay and lead nowhere.`,
          ),
        ]
      : []),
    ...(unread.length > 0
      ? [
          notice(
            'left-behind-unknown',
            `No ${listed(unread, 'disjunction')} can be listed here, so it is not known whether one will stay and lead nowhere.`,
          ),
        ]
      : []),
  ]
}

export function planRemove(facts: Facts, named: KubeObject, deleteVolumes: boolean): Plan {
  const root = deployedRoot(facts, named)
  if (!root) {
    const message = `${nameOf(named)} was not deployed with Trimtab, so it cannot tell what belongs to it. Remove it with the tool that made it.`
    throw new Problem(409, 'not-deployed', message, { field: 'target' })
  }
  const mark = readDeployNote(root)!
  const { namespace } = refOf(root)
  if (mark.objects.some((made) => isKind(made, NAMESPACE))) {
    const message = `${nameOf(root)} is part of a team’s namespace, not of an app. To delete that, undo the change that made it.`
    throw new Problem(409, 'not-deployed', message, { field: 'target' })
  }
  const deployed = findDeployedObjects(facts, root, mark)
  const attached = deployed.flatMap((object) => (isKind(object, ...WORKLOAD_KINDS) ? findAttached(facts, object) : []))
  const members = [...attached.filter((object) => !deployed.some((other) => isSame(object, other))), ...deployed]
  const { own, doomed, unknown } = findVolumes(facts, root, members)
  const lost = [...doomed, ...(deleteVolumes ? own : [])]
  const operated = members.filter((object) => findAppKind(facts, object))
  // The target goes last, so that a removal which stops halfway can still be finished.
  const others = members.filter((object) => !isKind(object, VOLUME_CLAIM)).toReversed()
  const all = [...others, ...(deleteVolumes ? own : [])]
  const removed = [...all.filter((object) => !isSame(object, root)), ...all.filter((object) => isSame(object, root))]
  if (deleteVolumes) refuseClaimsInUse(facts, own, removed)
  const risks = [
    lost.length > 0 && `The data in ${listed(lost.map(nameOf))} is lost for good.`,
    unknown && 'Its volumes cannot be listed, so it is not known which ones go with the app.',
    operated.length > 0 && `The operator may delete the data and keys of ${listed(operated.map(nameOf))}.`,
  ].filter(Boolean)
  return {
    summary: `Remove ${mark.name} from ${namespace}.`,
    subject: root,
    steps: removed.filter(({ metadata }) => !metadata.deletionTimestamp).map((object) => ({ verb: 'delete', object })),
    warnings: [
      consent('app-removed', `${mark.name} stops, and whoever uses it is cut off.`),
      ...(risks.length > 0 ? [consent('data-loss', risks.join(' '))] : []),
      ...leftBehind(facts, namespace, members),
    ],
    effects: deleteVolumes ? [] : own.map((claim) => `${nameOf(claim)} is kept, with its data.`),
    expect: removed.map((object) => ({ type: 'gone', object: refOf(object), uid: object.metadata.uid })),
    undo:
      risks.length > 0
        ? { by: 'nothing', why: 'Data that is deleted cannot be brought back.' }
        : {
            by: 'inverse',
            expect: appIn(facts, readOwnerChain(facts, root)).components.map(({ workload }) => ({
              type: 'rollout',
              object: refOf(workload),
            })),
          },
    details: { volumes: own.map(({ metadata }) => metadata.name) },
  }
}
