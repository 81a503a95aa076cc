import { appIn, findWorkload } from '@/lib/core/features/apps/app'
import { withTemplate } from '@/lib/core/features/rollouts/rollout'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, required } from '@/lib/core/model/facts'
import { changedFields } from '@/lib/core/model/fields'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Service, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { type Blocker, type Check, consent, joinRedirects, type Plan } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, type Target } from '@/lib/core/model/target'
import { describeAudience, type Reach, serviceReach } from './allow-list'
import type { ServiceType } from './inputs'
import { describeReachChanges, moveWarnings, namesOf, reversed } from './moves'
import { newService } from './new-service'
import type { ReachChange, ServiceTypeAnswer } from './owner-rules'
import { patchBack, type PatchMemo, rememberPatch } from './patch-memo'
import {
  fixedType,
  LOAD_BALANCER_MEMO_PATH,
  restoreEdits,
  serviceTypeEdits,
  takeSnapshot,
  type TypeSnapshot,
} from './service-edits'
import { soleService } from './services'

export interface ServiceTypeWish {
  target: Target
  to: ServiceType
  sourceRanges?: string[]
  port?: number
}

/** Stored with the change. */
interface Memo {
  version: 1
  service: ObjectRef
  uid?: string
  before: TypeSnapshot
  after: Reach
  ownersAgree: boolean
}

interface OwnerMemo {
  version: 1
  /** In the order to take them back. */
  patches: PatchMemo[]
  moves: ReachChange[]
  blocked?: Blocker[]
  expect?: Check[]
  expectUndone?: Check[]
}

function summarise(moves: ReachChange[], to: ServiceType): string {
  const moving = moves.filter(({ from }) => from.type !== to)
  if (moving.length > 0) return `Change ${namesOf(moving)} from ${moving[0]!.from.type} to ${to}.`
  const edited = moves.filter((move) => move.from.ranges.join() !== move.to.ranges.join())
  return edited[0]
    ? `Allow ${describeAudience(edited[0].to.ranges)} to reach ${namesOf(edited)}.`
    : `Keep ${namesOf(moves)} as ${to}.`
}

function throughOwner(facts: Facts, subject: KubeObject, to: ServiceType, answer: ServiceTypeAnswer): Plan {
  const written = answer.steps.filter((step) => changedFields(step).length > 0).toReversed()
  const patches = [...written, ...(answer.echo ? [answer.echo] : [])].map((step) => rememberPatch(step))
  const { moves, blocked, expect, expectUndone } = answer
  const memo: OwnerMemo = { version: 1, patches, moves, blocked, expect, expectUndone }
  return {
    summary: summarise(moves, to),
    subject,
    ...joinRedirects(describeReachChanges(facts, moves, blocked), answer),
    details: { moves },
    undo: { by: 'planner', memo },
  }
}

function onService(facts: Facts, service: Service, { to, sourceRanges }: ServiceTypeWish): Plan {
  const refusal = fixedType(service)
  if (refusal) throw refusal
  const answer = ask(facts, (owner) =>
    owner.serviceType?.({ facts, chain: readOwnerChain(facts, service), service, to, sourceRanges }),
  )
  if (typeof answer === 'object') return throughOwner(facts, service, to, answer)

  const ownersAgree = answer === 'direct'
  const edits = serviceTypeEdits(service, to, sourceRanges)
  const move = { service: refOf(service), from: serviceReach(service), to: serviceReach(withValues(service, edits)) }
  const memo: Memo = {
    version: 1,
    service: move.service,
    uid: service.metadata.uid,
    before: takeSnapshot(service),
    after: move.to,
    ownersAgree,
  }
  const kept =
    to !== 'LoadBalancer' && edits[LOAD_BALANCER_MEMO_PATH]
      ? ['Its allow-list, traffic policy and class are kept on the Service, and return with a load balancer.']
      : []
  return {
    summary: summarise([move], to),
    subject: service,
    ...joinRedirects(
      { steps: [{ verb: 'patch', object: service, edits, ownersAgree }] },
      describeReachChanges(facts, [move]),
      { effects: kept },
    ),
    details: { moves: [move] },
    undo: { by: 'planner', memo },
  }
}

function addService(facts: Facts, workload: Workload, { to, sourceRanges = [], port }: ServiceTypeWish): Plan {
  const reach = { type: to, ranges: sourceRanges }
  const object = newService(facts, workload, reach, port)
  const move: ReachChange = { service: refOf(object), from: { type: 'ClusterIP', ranges: [] }, to: reach }
  return {
    summary: `Give ${nameOf(workload)} a ${to} Service on port ${object.spec?.ports?.[0]?.port}.`,
    subject: workload,
    ...joinRedirects({ steps: [{ verb: 'create', object }] }, { ...describeReachChanges(facts, [move]), effects: [] }),
    undo: { by: 'inverse', expect: [{ type: 'gone', object: move.service }], warnings: moveWarnings(reversed([move])) },
  }
}

export function planServiceType(facts: Facts, wish: ServiceTypeWish): Plan {
  const subject = readTarget(facts, wish.target)
  if (isKind(subject, SERVICE)) return onService(facts, subject as Service, wish)
  const chain = readOwnerChain(facts, subject)
  const answer = ask(facts, (owner) =>
    owner.serviceType?.({ facts, chain, to: wish.to, sourceRanges: wish.sourceRanges }),
  )
  if (typeof answer === 'object') return throughOwner(facts, subject, wish.to, answer)

  const app = appIn(facts, chain)
  const service = soleService(facts, app)
  if (service) return onService(facts, service, wish)
  const workload = findWorkload(chain)
  if (workload) return addService(facts, withTemplate(facts, workload), wish)
  throw new Problem(
    409,
    'no-service',
    `${nameOf(subject)} has no Service. Name a Service, or a workload to give one to.`,
    { field: 'target' },
  )
}

function undoThroughOwner(facts: Facts, { patches, moves, blocked, expect, expectUndone }: OwnerMemo): Plan {
  const restored = patches.map((patch) => patchBack(facts, patch))
  const steps = restored.flatMap((part) => part.steps)
  const answer = {
    steps,
    warnings: restored.flatMap((part) => part.warnings),
    moves: reversed(moves),
    blocked,
    expect: expectUndone,
    expectUndone: expect,
  }
  return throughOwner(facts, steps[0]!.object, moves[0]!.from.type, answer)
}

export function undoServiceType(stored: unknown, facts: Facts): Plan {
  if ('patches' in (stored as object)) return undoThroughOwner(facts, stored as OwnerMemo)
  const { service: ref, uid, before, after, ownersAgree } = stored as Memo
  const service = required(facts.get(SERVICE, ref.namespace, ref.name), `${nameOf(ref)} in ${ref.namespace}`)
  if (service.metadata.uid !== uid)
    throw new Problem(409, 'replaced', `${nameOf(ref)} was deleted and made again since, so there is nothing to undo.`)
  const edits = restoreEdits(service, before)
  const move = { service: ref, from: serviceReach(service), to: serviceReach(withValues(service, edits)) }
  const touched = ![after, move.to].some((reach) => JSON.stringify(reach) === JSON.stringify(move.from))
  const since = consent(
    'changed-since',
    `Someone has changed the type or allow-list of ${nameOf(ref)} since. Undo overwrites that.`,
  )
  const memo: Memo = { version: 1, service: ref, uid, before: takeSnapshot(service), after: move.to, ownersAgree }
  return {
    summary: summarise([move], move.to.type),
    subject: service,
    ...joinRedirects(
      { steps: [{ verb: 'patch', object: service, edits, ownersAgree }], warnings: touched ? [since] : [] },
      describeReachChanges(facts, [move]),
    ),
    undo: { by: 'planner', memo },
  }
}
