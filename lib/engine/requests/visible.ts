import { type ChangeRequest, type RequestRecord, requestSchema } from '@/lib/core/features/requests/request'
import { type Access, kindOf, SECRET } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { compareText, matchesText } from '@/lib/core/model/words'
import type { Caller } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import { settings } from '@/lib/engine/runtime/settings'
import { requireValue } from '@/lib/engine/store/records'
import { loadRequest, loadRequests } from './records'

async function canAll(caller: Caller, needs: Access[]): Promise<boolean> {
  return (await Promise.all(needs.map((access) => can(caller, access)))).every(Boolean)
}

/** As in the history, it takes the right to read each kind that the change touches, but for Secrets. */
export async function maySee(caller: Caller, { cluster, namespace, subject, needs }: RequestRecord): Promise<boolean> {
  const kinds = [kindOf(subject), ...needs.map(({ kind }) => kind).filter(({ kind }) => kind !== SECRET.kind)]
  return (
    cluster === caller.cluster &&
    canAll(
      caller,
      kinds.map((kind) => ({ verb: 'get', kind, namespace })),
    )
  )
}

export function mayDecide(caller: Caller, { needs }: RequestRecord): Promise<boolean> {
  return canAll(caller, needs)
}

export async function publicRequest(caller: Caller, record: RequestRecord): Promise<ChangeRequest> {
  const isOpen = record.state === 'pending' && !settings().readOnly
  return requestSchema.parse({
    ...record,
    mayDecide: isOpen && (await mayDecide(caller, record)),
    mayWithdraw: isOpen && record.requestedBy === caller.user,
  })
}

/** One request, with its version. What the caller may not see does not exist. */
export async function openRequest(caller: Caller, id: string): Promise<{ record: RequestRecord; version: string }> {
  const opened = await loadRequest(id)
  const record = opened && requireValue(opened)
  if (opened && record && (await maySee(caller, record))) return { record, version: opened.version }
  throw new Problem(404, 'not-found', `There is no request "${id}" on cluster "${caller.cluster}".`)
}

/** Those that wait come first, then the newest. */
export async function listRequests(
  caller: Caller,
  { namespace, text, state }: { namespace?: string; text?: string; state?: string },
  load = loadRequests,
): Promise<{ requests: ChangeRequest[]; faults: string[] }> {
  const all = await load()
  const hasText = matchesText(text)
  const wanted = all
    .flatMap(({ value }) => value ?? [])
    .filter((record) => (!namespace || record.namespace === namespace) && (!state || record.state === state))
    .filter((record) =>
      hasText(record.summary, record.reason, record.requestedBy, record.decidedBy, record.namespace, record.state),
    )
  const shown = await Promise.all(
    wanted.map(async (record) => ((await maySee(caller, record)) ? publicRequest(caller, record) : [])),
  )
  const rank = (request: ChangeRequest): number => Number(request.state !== 'pending')
  return {
    requests: shown.flat().sort((a, b) => rank(a) - rank(b) || compareText(b.createdAt, a.createdAt)),
    faults: all.flatMap(({ fault }) => fault ?? []),
  }
}
