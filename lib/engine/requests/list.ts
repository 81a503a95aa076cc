import { isNewTeam } from '@/lib/core/features/deploy/team'
import {
  approvedChangeId,
  type ChangeRequest,
  type RequestRecord,
  requestSchema,
  settleRequest,
} from '@/lib/core/features/requests/request'
import type { ChangeRecord } from '@/lib/core/model/change'
import { type Access, kindOf, SECRET } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { compareText, matchesText } from '@/lib/core/model/words'
import type { Caller } from '@/lib/engine/caller'
import type { EngineContext } from '@/lib/engine/context'
import { can } from '@/lib/engine/readers/kube/access'
import type { ListOptions } from '@/lib/engine/store/record'
import { requireValue } from '@/lib/engine/store/records'

async function canAll(caller: Caller, needs: Access[]): Promise<boolean> {
  return (await Promise.all(needs.map((access) => can(caller, access)))).every(Boolean)
}

/** As in the history, it takes the right to read each kind that the change touches, but for Secrets. */
export async function maySee(caller: Caller, record: RequestRecord): Promise<boolean> {
  const { cluster, namespace, subject, needs } = record
  if (isNewTeam(record) && record.requestedBy === caller.user) return cluster === caller.cluster
  const touched = [{ kind: kindOf(subject), namespace }, ...needs]
  const shown = touched.filter(({ kind }) => kind.kind !== SECRET.kind)
  const reads = (shown.length > 0 ? shown : touched).map((one): Access => ({
    verb: 'get',
    kind: one.kind,
    namespace: one.namespace,
  }))
  return cluster === caller.cluster && canAll(caller, reads)
}

export function isOwnGuarded(context: EngineContext, caller: Caller, { requestedBy }: RequestRecord): boolean {
  return requestedBy === caller.user && context.needsApproval(caller.cluster)
}

export function mayDecide(caller: Caller, { needs }: RequestRecord): Promise<boolean> {
  return canAll(caller, needs)
}

function findChange({ changes, reconciler }: EngineContext, record: RequestRecord): ChangeRecord | undefined {
  const change = changes.known.get(approvedChangeId(record))?.value
  return change && reconciler.present(change)
}

export function settled(context: EngineContext, record: RequestRecord, now = context.clock.now()): RequestRecord {
  return settleRequest(record, now, findChange(context, record))
}

export async function publicRequest(
  context: EngineContext,
  caller: Caller,
  record: RequestRecord,
): Promise<ChangeRequest> {
  const isOpen = record.state === 'pending' && !context.readOnly
  return requestSchema.parse({
    ...record,
    outcome: record.change && findChange(context, record),
    mayDecide: isOpen && !isOwnGuarded(context, caller, record) && (await mayDecide(caller, record)),
    mayWithdraw: isOpen && record.requestedBy === caller.user,
  })
}

/** One request, with its version. What the caller may not see does not exist. */
export async function openRequest(
  context: EngineContext,
  caller: Caller,
  id: string,
): Promise<{ record: RequestRecord; version: string }> {
  const [opened] = await Promise.all([context.requests.get(id), context.changes.get(approvedChangeId({ id }))])
  const record = opened && settled(context, requireValue(opened))
  if (opened && record && (await maySee(caller, record))) return { record, version: opened.version }
  throw new Problem(404, 'not-found', `There is no request "${id}" on cluster "${caller.cluster}".`)
}

/** Those that wait come first, then the newest. */
export async function listRequests(
  context: EngineContext,
  caller: Caller,
  { namespace, text, state }: { namespace?: string; text?: string; state?: string },
  options?: ListOptions,
): Promise<{ requests: ChangeRequest[]; faults: string[] }> {
  const all = await context.requests.list(options)
  const hasText = matchesText(text)
  const wanted = all
    .flatMap(({ value }) => (value ? settled(context, value) : []))
    .filter((record) => (!namespace || record.namespace === namespace) && (!state || record.state === state))
    .filter((record) =>
      hasText(record.summary, record.reason, record.requestedBy, record.decidedBy, record.namespace, record.state),
    )
  const shown = await Promise.all(
    wanted.map(async (record) => ((await maySee(caller, record)) ? publicRequest(context, caller, record) : [])),
  )
  const rank = (request: ChangeRequest): number => Number(request.state !== 'pending')
  return {
    requests: shown.flat().sort((a, b) => rank(a) - rank(b) || compareText(b.createdAt, a.createdAt)),
    faults: all.flatMap(({ fault }) => fault ?? []),
  }
}

const KEEP_DAYS = 90

/** Drops the sealed values of requests that have ended by themselves, and removes those past their retention. */
export async function removeOldRequests(context: EngineContext, now: number): Promise<void> {
  const { requests } = context
  for (const { id, version, value } of await requests.list({ watched: true })) {
    const record = value && settled(context, value, now)
    if (!record) continue
    if (now - Date.parse(record.createdAt) > KEEP_DAYS * 86_400_000) await requests.store.remove(id)
    else if (record.state !== value.state) await requests.save(record, version)
  }
}
