import { dequal } from 'dequal'
import type { ChangeRecord, RecordStep } from '@/lib/core/model/change'
import type { CommitRecord } from '@/lib/core/model/delivery'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { isBookkeeping } from '@/lib/core/model/fields'
import { notKept } from '@/lib/core/model/kept'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { hasHidden, redact } from '@/lib/core/model/redact'
import { diffValues, isEmpty } from './field-changes'

/** What a reconciler says of one of its sources. */
export interface SyncStatus {
  /** The commits that it has fetched, and those that it has applied. */
  seen: string[]
  applied: string[]
  /** It finds no difference between `seen` and the cluster. */
  agrees?: boolean
  /** The commits of its last attempt, if that failed, and why. */
  failure?: { revisions: string[]; message: string }
  /** What it waits for, if more than time: "a manual sync". */
  waitsFor?: string
}

declare module '@/lib/core/model/owner' {
  interface Owner {
    syncStatus?(holder: KubeObject, facts: Facts): SyncStatus | undefined
  }
}

export type SyncVerdict =
  | { state: 'met' }
  | { state: 'waiting' | 'blocked'; message: string }
  /** Only the repository can tell whether these revisions hold the commit. */
  | { state: 'ask'; commit: number; revisions: string[] }

const RECONCILER_MANAGERS = [
  'argocd-controller',
  'argocd-application-controller',
  'kustomize-controller',
  'helm-controller',
]

/** Whether the object shows what the step asked for. Hidden values count as shown. */
function shows(step: RecordStep, live: KubeObject | undefined): boolean {
  if (step.verb === 'delete') return !live || live.metadata.uid !== step.uid || Boolean(live.metadata.deletionTimestamp)
  if (!live || step.verb === 'create') return Boolean(live)
  const shown = redact(live.kind, live)
  const fields = step.fields.filter((field) => !isBookkeeping(field))
  const hasMoved = ({ path, before, after }: RecordStep['fields'][number]): boolean =>
    hasHidden(after) ||
    (after === undefined && isEmpty(valueAt(shown, path))) ||
    diffValues(before, valueAt(shown, path)).length > 0
  return fields.every(hasMoved) && (Boolean(step.transient) || notKept(fields, shown).length === 0)
}

function isLastWrittenByReconciler({ metadata }: KubeObject): boolean {
  const writes = (metadata.managedFields ?? []).filter((entry) => valueAt(entry, '/subresource') !== 'status')
  const time = (entry: unknown): string => String(valueAt(entry, '/time') ?? '')
  const latest = writes.map(time).sort().at(-1)
  return writes.some((entry) => time(entry) === latest && RECONCILER_MANAGERS.includes(entry.manager ?? ''))
}

function readStatus(facts: Facts, ref: ObjectRef): SyncStatus | undefined {
  const holder = ifReadable(facts.get(kindOf(ref), ref.namespace, ref.name))
  return holder && ask(facts, (owner) => owner.syncStatus?.(holder, facts))
}

function explainWait(name: string, status: SyncStatus | undefined, failed: boolean, verb: string): SyncVerdict {
  if (failed) return { state: 'blocked', message: `The sync of ${name} failed: ${status?.failure?.message}` }
  const message = status?.waitsFor ? `${name} is waiting for ${status.waitsFor}.` : `Waiting for ${name} to ${verb}.`
  return { state: 'waiting', message }
}

/** Whether the reconciler has brought a merged step to the cluster. A held step needs only that it has seen the commit. */
export function judgeSync(facts: Facts, record: ChangeRecord, step: RecordStep): SyncVerdict {
  const { sync, object: ref, source } = step
  if (!sync) return { state: 'met' }
  const { commits, via } = record.delivery!
  const index = commits.findIndex(
    ({ repository, branch }) => repository === source?.repository && branch === source.branch,
  )
  const commit: CommitRecord | undefined = commits[index]
  // Revisions prove something only of what reads the edited branch.
  const reader = commit && sync.reader && readStatus(facts, sync.reader)
  const reported = [...(reader?.seen ?? []), ...(reader?.applied ?? []), ...(reader?.failure?.revisions ?? [])]
  const isSettled = (revision: string): boolean =>
    revision === commit?.id || revision === commit?.base || commit?.within?.[revision] !== undefined
  if (!reported.every(isSettled)) return { state: 'ask', commit: index, revisions: [...new Set(reported)] }
  const holdsCommit = (revisions: string[] = []): boolean =>
    revisions.some((revision) => revision === commit?.id || commit?.within?.[revision])
  const isApplied = holdsCommit(reader?.applied)
  const hasSeen = isApplied || holdsCommit(reader?.seen)
  const isDirect = reported.length > 0 && dequal(sync.reader, sync.holder)
  if (reported.length > 0 && !isDirect && !isApplied && !(hasSeen && reader?.agrees))
    return explainWait(nameOf(sync.reader!), reader, holdsCommit(reader?.failure?.revisions), 'sync')
  if (isDirect && isApplied) return { state: 'met' }

  if (via === 'both' || sync.unpruned) {
    const message = `Waiting for ${sync.name} to fetch the commit.`
    return hasSeen || !isDirect ? { state: 'met' } : { state: 'waiting', message }
  }
  const read = facts.get(kindOf(ref), ref.namespace, ref.name)
  if (isUnknown(read))
    return { state: 'waiting', message: `Trimtab cannot read ${nameOf(ref)}, so it cannot tell whether it has synced.` }
  const live = ifReadable(read)
  const isHidden = step.verb === 'patch' && hasHidden(step.fields)
  const isNewer = !isHidden || (live?.metadata.generation ?? Infinity) > (sync.generation ?? 0)
  const byReconciler = step.verb !== 'patch' || (live && isLastWrittenByReconciler(live))
  const isProved = isDirect
    ? (hasSeen && reader?.agrees) || (byReconciler && isNewer && (hasSeen || !isHidden))
    : isNewer
  if (shows(step, live) && isProved) return { state: 'met' }
  const status = readStatus(facts, sync.holder)
  const failed = Boolean(status?.failure) && (!isDirect || holdsCommit(status?.failure?.revisions))
  return explainWait(sync.name, status, failed, hasSeen || !isDirect ? 'sync' : 'fetch the commit')
}

/** A step with what the cluster made of its values, so that following and undo can compare exactly. */
export function asSynced(step: RecordStep, live: KubeObject | undefined): RecordStep {
  if (!live || step.verb === 'delete' || !shows(step, live)) return step
  if (step.verb === 'create') return { ...step, uid: live.metadata.uid }
  const fields = step.fields.map((field) => ({
    ...field,
    after: redact(live.kind, valueAt(live, field.path), field.path),
  }))
  return { ...step, uid: live.metadata.uid, fields }
}

/** The cluster as it will be once a merged change has synced, so that it can be undone before then. */
export function anticipateSync(facts: Facts, { delivery, syncedAt, steps }: ChangeRecord): Facts {
  const coming = steps.filter(({ writer, state }) => writer === 'git' && state === 'done')
  if (!delivery || syncedAt || coming.length === 0) return facts
  return {
    ...facts,
    get(kind, namespace, name, subresource) {
      const read = facts.get(kind, namespace, name, subresource)
      const own = coming.filter(
        ({ object }) => object.kind === kind.kind && object.namespace === namespace && object.name === name,
      )
      const open = own.filter((step) => !shows(step, ifReadable(read)))
      if (open.length === 0) return read
      if (read.gap || open.some(({ verb, fields }) => verb !== 'patch' || hasHidden(fields)))
        throw new Problem(
          409,
          'not-synced',
          `${kind.kind} ${name} has not synced yet. Undo this once it has, or revert the commit.`,
        )
      const edits = open.flatMap(({ fields }) => fields.map(({ path, after }) => [path, after]))
      return { value: withValues(read.value, Object.fromEntries(edits)) }
    },
  }
}
