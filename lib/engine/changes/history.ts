import { isActive } from '@/lib/core/features/changes/next'
import { isNewTeam } from '@/lib/core/features/deploy/team'
import type { ChangeRecord } from '@/lib/core/model/change'
import { type Access, isKind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { compareText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import type { EngineContext } from '@/lib/engine/context'
import { can } from '@/lib/engine/readers/kube/access'
import type { ListOptions } from '@/lib/engine/store/record'
import { requireValue } from '@/lib/engine/store/records'

export interface ChangeList {
  /** Newest first. */
  changes: ChangeRecord[]
  /** Records that cannot be opened, each named with the reason. */
  faults: string[]
}

type Allows = (access: Access) => Promise<boolean>

/** A long history asks few distinct questions. */
function allowsFor(caller: Caller): Allows {
  const answers = new Map<string, Promise<boolean>>()
  return (access) => {
    const { verb, kind, namespace, subresource } = access
    const key = `${verb} ${kind.group} ${kind.kind} ${namespace} ${subresource}`
    if (!answers.has(key)) answers.set(key, can(caller, access))
    return answers.get(key)!
  }
}

/** A record shows fields of its objects, so it takes the right to read each of their kinds. Secrets show only a name. */
async function maySee(caller: Caller, allows: Allows, record: ChangeRecord): Promise<boolean> {
  const { user, subject, steps } = record
  if (isNewTeam(record) && [user, record.requestedBy].includes(caller.user)) return true
  // Locally, one's own history stays readable while the cluster is down.
  if (user === caller.user && !caller.watcher) return true
  const objects = [subject, ...steps.map(({ object }) => object)].filter((object) => !isKind(object, SECRET))
  const readable = await Promise.all(
    objects.map((object) => allows({ verb: 'get', kind: kindOf(object), namespace: object.namespace })),
  )
  if (readable.every(Boolean)) return true
  const scaled = user === caller.user && steps.every(({ subresource }) => subresource === 'scale')
  return scaled && allows({ verb: 'patch', kind: kindOf(subject), namespace: subject.namespace, subresource: 'scale' })
}

/** One change, with its version. What the caller may not see does not exist. */
export async function openChange(
  { changes, reconciler }: EngineContext,
  caller: Caller,
  id: string,
): Promise<{ record: ChangeRecord; version: string }> {
  const opened = await changes.get(id)
  const record = opened && requireValue(opened)
  if (!opened || record?.cluster !== caller.cluster || !(await maySee(caller, allowsFor(caller), record))) {
    throw new Problem(404, 'not-found', `There is no change "${id}" on cluster "${caller.cluster}".`)
  }
  reconciler.serve(watcherFor(caller))
  return { record: reconciler.present(record), version: opened.version }
}

export async function listChanges(
  { changes, reconciler }: EngineContext,
  caller: Caller,
  wanted: (change: ChangeRecord) => boolean = () => true,
  options?: ListOptions,
): Promise<ChangeList> {
  const all = await changes.list(options)
  reconciler.serve(watcherFor(caller))
  const allows = allowsFor(caller)
  // No flatMap, which is slow: an open page asks this of the whole history each second.
  const candidates = all
    .filter(({ value }) => value?.cluster === caller.cluster)
    .map(({ value }) => reconciler.present(value!))
    .filter(wanted)
  const visible = await Promise.all(candidates.map((record) => maySee(caller, allows, record)))
  return {
    changes: candidates.filter((_, index) => visible[index]).sort(newestFirst),
    faults: all.map(({ fault }) => fault).filter((fault) => fault !== undefined),
  }
}

function newestFirst(a: ChangeRecord, b: ChangeRecord): number {
  return compareText(b.createdAt, a.createdAt) || compareText(b.id, a.id)
}

/** Counted apart, so that nightly changes never push out what people did. */
const RETENTION = [
  { nightly: false, days: 365, count: 20_000 },
  { nightly: true, days: 30, count: 5000 },
]

export async function removeOldChanges({ changes }: EngineContext, now: number): Promise<void> {
  const all = (await changes.list({ watched: true })).flatMap(({ value }) => value ?? []).sort(newestFirst)
  for (const { nightly, days, count } of RETENTION) {
    const oldest = new Date(now - days * 86_400_000).toISOString()
    for (const [index, record] of all.filter(({ schedule }) => Boolean(schedule) === nightly).entries()) {
      if ((index >= count || record.createdAt < oldest) && !isActive(record, now)) await changes.store.remove(record.id)
    }
  }
}
