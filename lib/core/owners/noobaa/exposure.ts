import { serviceReach } from '@/lib/core/features/exposure/allow-list'
import { allowListCheck } from '@/lib/core/features/exposure/moves'
import type { ExposureRules, Question, ReachChange } from '@/lib/core/features/exposure/owner-rules'
import { findIn, isOwnedBy } from '@/lib/core/model/chain'
import { ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, optional, required } from '@/lib/core/model/facts'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf, type Service } from '@/lib/core/model/objects'
import { type Check, notice, type PatchStep } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { NOOBAA, type NooBaa, rejection } from './resource'
import { gatewayStep, STORAGE_CLUSTER, storageClusterAbove } from './storage-cluster'

/** The Services that follow the switch. Each release has those that it has. */
const FOLLOWERS = ['s3', 'sts', 'iam', 'vectors']

const ADDRESSES = [
  { key: 'externalDNS', label: 'External DNS' },
  { key: 'externalIP', label: 'External IP' },
  { key: 'internalDNS', label: 'Internal DNS' },
  { key: 'nodePorts', label: 'Node ports' },
]

function ownServices(facts: Facts, noobaa: NooBaa): Service[] {
  const { namespace } = refOf(noobaa)
  return required(facts.list(SERVICE, namespace), `the Services in ${namespace}`).filter((service) =>
    isOwnedBy(service, noobaa),
  )
}

/** Turns a switch, on the StorageCluster where that would overwrite the NooBaa's. */
function turn(
  { chain }: Question,
  noobaa: NooBaa,
  field: 'disableLoadBalancerService' | 'disableRoutes',
  on: boolean,
): { patch: PatchStep; echo?: PatchStep } {
  const cluster = storageClusterAbove(chain)
  const idle = (valueAt(noobaa, `/spec/${field}`) === true) === on
  const own: PatchStep = {
    verb: 'patch',
    object: noobaa,
    edits: idle ? {} : { [`/spec/${field}`]: on || undefined },
    ownersAgree: Boolean(findIn(chain, STORAGE_CLUSTER)),
  }
  if (!cluster) return { patch: own }
  const block = valueAt(cluster, '/spec/multiCloudGateway')
  if (idle && (valueAt(block, `/${field}`) === true) === on) return { patch: own }
  // Without its block, the StorageCluster leaves the NooBaa as it last wrote it.
  return { patch: gatewayStep(cluster, noobaa, { [field]: on }), echo: block ? undefined : own }
}

function rangesCheck(service: ObjectRef, ranges: string[]): Check {
  return allowListCheck(service, { spec: { loadBalancerSourceRanges: ranges.length > 0 ? ranges : null } })
}

export const noobaaExposure: ExposureRules = {
  serviceType(question) {
    const { facts, chain, service, to, sourceRanges } = question
    const noobaa = findIn(chain, NOOBAA) ?? (isKind(chain[0].ref, STORAGE_CLUSTER) ? below(question) : undefined)
    if (!noobaa) return undefined
    const management = `${noobaa.metadata.name}-mgmt`
    if (service?.metadata.name === management) return 'direct'
    if (service && !FOLLOWERS.includes(service.metadata.name))
      throw new Problem(409, 'fixed-type', `${nameOf(noobaa)} keeps ${nameOf(service)} inside the cluster.`)
    if (to === 'NodePort')
      throw new Problem(
        409,
        'not-offered',
        `The operator of ${nameOf(noobaa)} offers only LoadBalancer and ClusterIP.`,
        { field: 'to' },
      )

    const services = ownServices(facts, noobaa)
    const followers = services.filter(({ metadata }) => FOLLOWERS.includes(metadata.name))
    if (followers.length === 0)
      throw new Problem(
        409,
        'no-service',
        `The operator has not made the Services of ${nameOf(noobaa)} yet. Try again once it has.`,
      )
    const restricted =
      !sourceRanges || to !== 'LoadBalancer'
        ? []
        : (service ? [service] : followers).map(({ metadata }) => metadata.name)
    const moves = followers.map((follower): ReachChange => {
      const { name } = follower.metadata
      const ranges = restricted.includes(name) ? sourceRanges : noobaa.spec?.loadBalancerSourceSubnets?.[name]
      return {
        service: refOf(follower),
        from: serviceReach(follower),
        to: { type: to, ranges: (to === 'LoadBalancer' && ranges) || [] },
      }
    })
    const subnets = restricted.map((name) => [
      `/spec/loadBalancerSourceSubnets/${name}`,
      sourceRanges?.length ? sourceRanges : undefined,
    ])
    const { patch: flag, echo } = turn(question, noobaa, 'disableLoadBalancerService', to === 'ClusterIP')
    // The allow-list goes first, so that no load balancer is ever open without it. No StorageCluster touches it.
    const lists: PatchStep = {
      verb: 'patch',
      object: noobaa,
      edits: Object.fromEntries(subnets),
      ownersAgree: Boolean(findIn(chain, STORAGE_CLUSTER)),
    }
    const relisted = moves.filter((move) => restricted.includes(move.service.name))
    const open = moves.filter((move) => move.to.ranges.length === 0).map((move) => move.service.name)
    const stays =
      to === 'ClusterIP' &&
      services.some(({ metadata, spec }) => metadata.name === management && spec?.type === 'LoadBalancer')
    return {
      steps: flag.object === noobaa ? [{ ...flag, edits: { ...flag.edits, ...lists.edits } }] : [lists, flag],
      moves,
      echo,
      blocked: [rejection(noobaa)],
      warnings: [
        ...(stays
          ? [
              notice(
                'stays-exposed',
                `Since NooBaa 5.12, Service ${management} does not follow this switch. If it stays a LoadBalancer, change it by itself.`,
              ),
            ]
          : []),
        ...(to === 'LoadBalancer' && open.length > 0 && open.length < moves.length
          ? [notice('others-open', `Each Service has its own allow-list. These have none: ${open.join(', ')}.`)]
          : []),
      ],
      effects: moves.some(({ from }) => from.type !== to)
        ? ['If the load balancers have host names, the endpoint pods restart.']
        : [],
      expect: relisted.map((move) => rangesCheck(move.service, move.to.ranges)),
      expectUndone: relisted.map((move) => rangesCheck(move.service, move.from.ranges)),
    }
  },

  releaseEntry(question) {
    const noobaa = findIn(question.chain, NOOBAA)
    if (!noobaa || !isKind(question.chain[0].ref, ROUTE)) return undefined
    const effect = `The operator of ${nameOf(noobaa)} stops making and updating Routes. Its other Routes stay as they are.`
    const idle: Check = {
      type: 'holds',
      object: refOf(noobaa),
      holds: { spec: { disableRoutes: true } },
      observed: true,
      waiting: `Waiting for the operator of ${nameOf(noobaa)} to take up disableRoutes.`,
    }
    return { ...turn(question, noobaa, 'disableRoutes', true), idle, effects: [effect] }
  },

  published({ facts, chain }) {
    const noobaa = findIn(chain, NOOBAA)
    if (!noobaa) return undefined
    const s3 = ifReadable(facts.get(SERVICE, refOf(noobaa).namespace, 's3'))
    const status = noobaa.status?.services?.serviceS3 ?? {}
    const internal = s3?.spec?.type === 'ClusterIP'
    // The operator never looks at the type: on ClusterIP it still lists node ports, as port 0.
    const meaningful = (key: string, url: string): boolean =>
      !url.endsWith(':0') && !(internal && (key === 'nodePorts' || (key === 'externalIP' && !s3.spec?.externalIPs)))
    const groups = ADDRESSES.map(({ key, label }) => ({
      label,
      urls: [...new Set(status[key])].filter((url) => meaningful(key, url)),
    }))
    return { title: 'S3 addresses', service: 's3', groups: groups.filter(({ urls }) => urls.length > 0) }
  },
}

function below({ facts, chain: [{ object }] }: Question): NooBaa | undefined {
  return optional(facts.list(NOOBAA, refOf(object).namespace), `the NooBaa of ${nameOf(object)}`)?.find((noobaa) =>
    isOwnedBy(noobaa, object),
  )
}
