import type { ChangeRecord } from '@/lib/core/model/change'
import { type Access, isKind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { compareText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import { type Opened, requireValue } from '@/lib/engine/store/records'
import { follow } from './follow'
import { isAbandoned, Journal, loadChange, loadChanges, thisRunner } from './journal'

export interface History {
  /** Newest first. */
  changes: ChangeRecord[]
  /** Records that cannot be opened, each named with the reason. */
  faults: string[]
}

/**
 * Takes up a change whose process has gone. Writing needs the person's credentials, which went with that process,
 * so only following goes on by itself.
 */
export async function revive(watcher: Caller, opened: Opened<ChangeRecord>): Promise<ChangeRecord> {
  const record = requireValue(opened)
  if (!isAbandoned(record)) return record
  const journal = new Journal(record, opened.version)
  if (record.state === 'applying') {
    const message = 'Trimtab stopped while applying this. Finish it, or undo what was written.'
    const ending = { state: 'interrupted', message, runner: undefined } as const
    return journal.save(ending).then(
      () => journal.record,
      () => ({ ...record, ...ending }),
    )
  }
  // If the save fails, another replica was quicker.
  await journal.save({ runner: thisRunner() }).then(
    () => follow(watcher, journal),
    () => {},
  )
  return journal.record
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
async function maySee(
  caller: Caller,
  allows: Allows,
  { user, namespace, subject, steps }: ChangeRecord,
): Promise<boolean> {
  // Locally, one's own history stays readable while the cluster is down.
  if (user === caller.user && !caller.watcher) return true
  const objects = [subject, ...steps.map(({ object }) => object)].filter((object) => !isKind(object, SECRET))
  const readable = await Promise.all(objects.map((object) => allows({ verb: 'get', kind: kindOf(object), namespace })))
  if (readable.every(Boolean)) return true
  const scaled = user === caller.user && steps.every(({ subresource }) => subresource === 'scale')
  return scaled && allows({ verb: 'patch', kind: kindOf(subject), namespace, subresource: 'scale' })
}

/** One change, with its version. What the caller may not see does not exist. */
export async function openChange(caller: Caller, id: string): Promise<Opened<ChangeRecord>> {
  const opened = await loadChange(id)
  const record = opened && requireValue(opened)
  if (!opened || record?.cluster !== caller.cluster || !(await maySee(caller, allowsFor(caller), record))) {
    throw new Problem(404, 'not-found', `There is no change "${id}" on cluster "${caller.cluster}".`)
  }
  if (!isAbandoned(record)) return opened
  const value = await revive(watcherFor(caller), opened)
  return { id, version: (await loadChange(id))?.version ?? opened.version, value }
}

export async function getChange(caller: Caller, id: string): Promise<ChangeRecord> {
  return requireValue(await openChange(caller, id))
}

export async function listChanges(
  caller: Caller,
  wanted: (change: ChangeRecord) => boolean = () => true,
): Promise<History> {
  const all = await loadChanges()
  const allows = allowsFor(caller)
  const candidates = all.filter(({ value }) => value?.cluster === caller.cluster && wanted(value))
  const visible = await Promise.all(candidates.map(({ value }) => maySee(caller, allows, value!)))
  const changes = await Promise.all(
    candidates.filter((_, index) => visible[index]).map((opened) => revive(watcherFor(caller), opened)),
  )
  return {
    changes: changes.sort((a, b) => compareText(b.createdAt, a.createdAt) || compareText(b.id, a.id)),
    faults: all.flatMap(({ fault }) => fault ?? []),
  }
}
