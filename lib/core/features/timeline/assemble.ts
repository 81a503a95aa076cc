import { readApp } from '@/lib/core/features/apps/app'
import { type Env, keepsRevisions, readEnvAround } from '@/lib/core/features/edit/earlier-env'
import type { Revert } from '@/lib/core/features/edit/revert'
import { listAppObjects } from '@/lib/core/features/edit/views'
import { madeBy } from '@/lib/core/features/events/happening'
import type { Change } from '@/lib/core/model/change'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isBookkeeping } from '@/lib/core/model/fields'
import { CONFIG_MAP, isKind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { canUndo, hasWritten } from '@/lib/core/model/progress'
import { hasHidden } from '@/lib/core/model/redact'
import { isWithin } from '@/lib/core/model/source'
import { readTarget, resolveResource, type Target } from '@/lib/core/model/target'
import { compareText } from '@/lib/core/model/words'
import type { Entry, EnvValues, Gap, Sighting } from './entry'
import { familyName, UNKNOWN } from './sightings'

// One list from Trimtab's own changes, what the watches saw, and what the objects themselves still tell.

export interface AppScope {
  root: ObjectRef
  includes(about: Pick<Sighting, 'object' | 'workload'>): boolean
  /** Each field manager's last write to the app's objects. It names no field, but needs no watch. */
  traces: Sighting[]
}

function listTraces(object: KubeObject): Sighting[] {
  const { uid, managedFields = [] } = object.metadata
  return managedFields.flatMap(({ manager = UNKNOWN, time, subresource }) => {
    // Its own notes are the controller manager's only writes, short of a count.
    if (!time || subresource === 'status' || (manager === 'kube-controller-manager' && !subresource)) return []
    const [at, summary] = [new Date(time).toISOString(), `Wrote ${nameOf(object)}. Trimtab did not see what changed.`]
    return {
      id: `trace-${uid}-${manager}-${time}`,
      type: 'write',
      at,
      by: manager,
      object: refOf(object),
      summary,
      fields: [],
    }
  })
}

const DOORS = ['Service', 'Route', 'Ingress', 'HTTPRoute']

/** An app that has been deleted still has its timeline, by its name. */
export function readAppScope(facts: Facts, target: Target): AppScope {
  const resource = resolveResource(facts, target)
  const { namespace, name } = target
  const app =
    facts.get(resource, namespace, name).gap === 'missing'
      ? {
          root: { apiVersion: resource.apiVersion, kind: resource.kind, metadata: { namespace, name } },
          components: [],
        }
      : readApp(facts, target)
  const { objects } = listAppObjects(facts, app)
  const root = refOf(app.root)
  const names = new Set(objects.map(nameOf))
  const makers = [app.root, ...app.components.map(({ workload }) => workload)].map(madeBy)
  const isRun = (object: ObjectRef): boolean =>
    root.kind === 'CronJob' && ['Pod', 'Job'].includes(object.kind) && familyName(object.name) === root.name
  const readable = objects.filter((ref) => !isKind(ref, SECRET))
  return {
    root,
    includes: ({ object, workload = '' }) =>
      names.has(nameOf(object)) ||
      names.has(workload) ||
      isRun(object) ||
      makers.some((made) => made(object)) ||
      // Such as one that was deleted, or lost its selector.
      (DOORS.includes(object.kind) && object.name === root.name),
    traces: readable
      .flatMap((ref) => ifReadable(facts.get(kindOf(ref), namespace, ref.name)) ?? [])
      .flatMap(listTraces),
  }
}

/** The cluster's clock is not Trimtab's, and it keeps whole seconds. */
const SKEW_MS = 3000

function isWrittenBy(change: Change, { by, at, object, fields }: Sighting): boolean {
  const time = Date.parse(at)
  // Of a write that only removes, the cluster does not say whose it was.
  if (
    ![UNKNOWN, 'trimtab'].includes(by) ||
    time < Date.parse(change.createdAt) - SKEW_MS ||
    time > Date.parse(change.updatedAt) + SKEW_MS
  )
    return false
  return change.steps.some(
    (step) =>
      step.verb !== 'wait' &&
      step.state !== 'pending' &&
      nameOf(step.object) === nameOf(object) &&
      (by === 'trimtab' ||
        (fields.length === 0
          ? step.verb === 'delete'
          : fields.every(({ path }) =>
              step.fields.some((own) => isWithin(path, own.path) || isWithin(own.path, path)),
            ))),
  )
}

function changeEntry(change: Change): Entry {
  const { id, state, at, createdAt, user, subject, summary, steps } = change
  const patches = steps.filter(({ verb }) => verb === 'patch')
  const fields = patches.flatMap((step) => step.fields).filter((field) => !isBookkeeping(field))
  return {
    id,
    type: 'change',
    at: at ? new Date(at).toISOString() : createdAt,
    by: user,
    object: subject,
    summary,
    fields,
    change: id,
    state,
    undoable: canUndo(change),
  }
}

function withRevert(sighting: Sighting): Entry {
  const { type, object, at: writtenAt, revision, partial } = sighting
  const fields = sighting.fields.filter((field) => !isBookkeeping(field))
  const known = fields.every(({ before, variables }) => (variables ? keepsRevisions(object) : !hasHidden(before)))
  if (type !== 'write' || partial || fields.length === 0 || !known) return sighting
  return { ...sighting, revert: { type: 'revert', target: object, fields, writtenAt, revision } satisfies Revert }
}

export interface Parts {
  changes: Change[]
  sightings: Sighting[]
  traces: Sighting[]
  gaps: Gap[]
}

/** Newest first. A write of Trimtab's own shows once, as its change. */
export function assembleEntries({ changes, sightings, traces, gaps }: Parts): Entry[] {
  const written = changes.filter(hasWritten)
  const isSeen = (trace: Sighting): boolean =>
    sightings.some(
      ({ object, by, at }) =>
        by === trace.by &&
        nameOf(object) === nameOf(trace.object) &&
        Math.abs(Date.parse(at) - Date.parse(trace.at)) < SKEW_MS,
    )
  // No watch covers ConfigMaps.
  const missed = traces
    .filter(
      ({ object, at }) =>
        isKind(object, CONFIG_MAP) || gaps.some(({ from = '', to }) => from <= at && (!to || at < to)),
    )
    .filter((trace) => !isSeen(trace))
  const elsewhere = [...sightings, ...missed].filter(
    (one) => one.type !== 'write' || !written.some((change) => isWrittenBy(change, one)),
  )
  return [...written.map(changeEntry), ...elsewhere.map(withRevert)].reverse().sort((a, b) => compareText(b.at, a.at))
}

function describeValue(env: Env, wanted: string): string | undefined {
  const entry = env.findLast(({ name }) => name === wanted)
  return entry && (entry.valueFrom ? `from ${JSON.stringify(entry.valueFrom)}` : (entry.value ?? ''))
}

/** The values of an entry's variables, which only the workload's revisions have. */
export function readEnvValues(facts: Facts, { object, fields, at, revision }: Entry): EnvValues {
  const lists = readEnvAround(facts, readTarget(facts, object), { fields, writtenAt: at, revision })
  return lists.flatMap(({ before, after, variables = [] }) =>
    variables.map(({ name }) => ({ name, before: describeValue(before, name), after: describeValue(after, name) })),
  )
}
