import { isRolling, workloadFailure } from '@/lib/core/features/apps/workload-row'
import { contentEdits } from '@/lib/core/features/edit/content'
import { revisionAt, type ShownField } from '@/lib/core/features/edit/earlier-env'
import { type FieldManager, findFieldManagers } from '@/lib/core/features/edit/field-managers'
import { nameFields } from '@/lib/core/features/edit/plan-edits'
import { MAX_FIELDS } from '@/lib/core/features/edit/revert'
import { toHappening } from '@/lib/core/features/events/happening'
import { RESTART_AT, RESTARTED_AT } from '@/lib/core/model/fields'
import { fingerprint } from '@/lib/core/model/fingerprint'
import { HPA, isKind } from '@/lib/core/model/kinds'
import { type Hpa, type KubeEvent, type KubeObject, nameOf, type Pod, refOf } from '@/lib/core/model/objects'
import { isRecord, pointer, valueAt } from '@/lib/core/model/pointer'
import { HIDDEN, redact } from '@/lib/core/model/redact'
import { changedVariables } from '@/lib/core/model/variables'
import { compareText, listed } from '@/lib/core/model/words'
import type { Sighting } from './entry'
import { byteSize } from './segments'

// What the timeline makes of one watch event.

export const UNKNOWN = 'unknown'
const MAX_VALUE_BYTES = 2048
const MAX_FIELDS_BYTES = 16 * 1024
const MAX_MESSAGE = 300
/** A workload's restarts, and its warnings of one reason, make one entry in this long. */
const REPEAT_MS = 15 * 60_000

/** Nobody reviews these values before they are stored, so anything that may be a credential is hidden too. */
const CREDENTIAL = /passw|secret|token|api[-_]?key|credential|authorization|:\/\/[^/\s]*:[^/\s]*@/i

function conceal(value: unknown, path: string): unknown {
  if (Array.isArray(value)) {
    const isCommand = /\/(args|command)$/.test(path) && value.some((word) => CREDENTIAL.test(String(word)))
    return isCommand ? HIDDEN : value.map((item, index) => conceal(item, path + pointer(index)))
  }
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, conceal(item, path + pointer(key))]))
  const free = /\/value$/.test(path) && /\/(httpHeaders|extra_settings|set|add)\/\d+\//.test(path)
  const noted = path.includes('/annotations/') && CREDENTIAL.test(`${path} ${value}`)
  return typeof value === 'string' && (free || noted || /:\/\/[^/\s]*:[^/\s]*@/.test(value)) ? HIDDEN : value
}

function toStoredField(before: KubeObject, path: string, value: unknown): ShownField {
  const field = { path, before: valueAt(before, path), after: value }
  const variables = changedVariables(before, field)
  const stored = (one: unknown): unknown =>
    one === undefined
      ? undefined
      : variables || byteSize(one) > MAX_VALUE_BYTES
        ? HIDDEN
        : conceal(redact(before.kind, one, path), path)
  return { path, before: stored(field.before), after: stored(value), variables }
}

/** Each field manager's last write, to tell afterwards whose has moved. */
export function stampManagers({ metadata }: KubeObject): string[] {
  return (metadata.managedFields ?? []).map(({ manager, time, subresource }) => `${manager} ${time} ${subresource}`)
}

/** Where a field's new value lies: in a list, only the items that are new or different tell who wrote it. */
function writtenPaths(before: KubeObject, path: string, value: unknown): string[] {
  const old = valueAt(before, path)
  if (!Array.isArray(value) || !Array.isArray(old)) return [path]
  const known = old.map((item) => JSON.stringify(item))
  return value.flatMap((item, index) => {
    if (known.includes(JSON.stringify(item))) return []
    const was = old.find((other) => valueAt(other, '/name') === valueAt(item, '/name'))
    const keys = Object.keys(isRecord(item) ? item : {}).filter(
      (key) => JSON.stringify(item[key]) !== JSON.stringify(valueAt(was, pointer(key))),
    )
    return keys.length > 0 ? keys.map((key) => path + pointer(index, key)) : path + pointer(index)
  })
}

/** The API server keeps no account of who removed a field, so such a write may have no writer. */
function findWriter(before: Known, object: KubeObject, edits: [string, unknown][]): FieldManager | undefined {
  const paths = edits.flatMap(([path, value]) => writtenPaths(before.content, path, value))
  const holders = paths.flatMap((path) => findFieldManagers(object, path).slice(0, 1))
  const stamps = stampManagers(object)
  const moved = (object.metadata.managedFields ?? []).filter(
    ({ subresource }, index) => subresource !== 'status' && !before.managers.includes(stamps[index]!),
  )
  return (
    holders.find((one) => moved.includes(one)) ??
    holders.sort((a, b) => compareText(b.time ?? '', a.time ?? ''))[0] ??
    moved[0]
  )
}

function describeWrite(name: string, fields: ShownField[]): string {
  const [{ path, before, after }, ...others] = fields as [ShownField, ...ShownField[]]
  if (others.length === 0) {
    if (path === RESTARTED_AT || path === RESTART_AT) return `Restarted ${name}.`
    if (path === '/spec/replicas') return `Scaled ${name} from ${before ?? 1} to ${after ?? 1}.`
    if (path.endsWith('/image') && typeof after === 'string') return `Set the image of ${name} to ${after}.`
  }
  const variables = fields.flatMap((field) => field.variables ?? []).map((one) => one.name)
  const named = variables.length > 0 && variables.length <= 5 ? ` (${listed(variables)})` : ''
  return `Changed ${nameFields(fields.map((field) => field.path))}${named} of ${name}.`
}

function sight(
  object: KubeObject,
  now: number,
  rest: Pick<Sighting, 'type' | 'by' | 'summary'> & Partial<Sighting>,
): Sighting {
  const { uid, resourceVersion } = object.metadata
  const aim = isKind(object, HPA) ? (object as Hpa).spec?.scaleTargetRef : undefined
  const at = new Date(now).toISOString()
  return {
    id: `${rest.type}-${uid}-${resourceVersion}`,
    at,
    object: refOf(object),
    fields: [],
    workload: aim && nameOf(aim),
    ...rest,
  }
}

/** An object as it was last seen. */
export interface Known {
  content: KubeObject
  managers: string[]
}

/** `late`: it happened at some time while the watch was down, so the field manager's own time is the better one. */
export function sightWrite(
  before: Known,
  object: KubeObject,
  content: KubeObject,
  now: number,
  late = false,
): Sighting | undefined {
  const edits = Object.entries(contentEdits(before.content, content))
  if (edits.length === 0) return undefined
  const all = edits.map(([path, value]) => toStoredField(before.content, path, value))
  let room = MAX_FIELDS_BYTES
  const fields = all.slice(0, MAX_FIELDS).filter((field) => (room -= byteSize(field)) >= 0)
  const { manager = UNKNOWN, subresource, time } = findWriter(before, object, edits) ?? {}
  return sight(object, late && time ? Date.parse(time) : now, {
    type: manager === 'kube-controller-manager' && subresource === 'scale' ? 'autoscale' : 'write',
    by: manager,
    summary: describeWrite(nameOf(object), all).slice(0, 1000),
    fields,
    revision: late ? undefined : revisionAt(object, (object.metadata.generation ?? 0) - 1),
    partial: fields.length < all.length || undefined,
  })
}

export function sightCreation(object: KubeObject, now: number): Sighting {
  const by = object.metadata.managedFields?.find(({ subresource }) => !subresource)?.manager ?? UNKNOWN
  return sight(object, now, {
    id: `made-${object.metadata.uid}`,
    type: 'write',
    by,
    summary: `Created ${nameOf(object)}.`,
  })
}

export function sightDeletion(object: KubeObject, now: number): Sighting {
  return sight(object, now, {
    id: `gone-${object.metadata.uid}`,
    type: 'write',
    by: UNKNOWN,
    summary: `Deleted ${nameOf(object)}.`,
  })
}

/** For a workload with a new pod template: the end of its rollout, or its failure, once there is one. */
export function sightRollout(object: KubeObject, now: number): (Sighting & { ended: boolean }) | undefined {
  const seen = Number(valueAt(object, '/status/observedGeneration')) === object.metadata.generation
  const [failure, ended] = [workloadFailure(object), !isRolling(object)]
  if (!seen || (!ended && !failure)) return undefined
  const revision = revisionAt(object)
  const what = `${revision ? `revision ${revision} of ` : ''}${nameOf(object)}`
  const summary = ended ? `Rolled out ${what}.` : `The rollout of ${what} is stuck: ${failure?.slice(0, MAX_MESSAGE)}`
  const id = `rollout-${object.metadata.uid}-${object.metadata.generation}-${ended}`
  return { ...sight(object, now, { id, type: 'rollout', by: 'kubernetes', summary }), ended }
}

/** A pod's name without what sets it apart from its siblings. */
export function familyName(name: string): string {
  return name.replace(/(-[bcdfghjklmnpqrstvwxz2456789]{6,10}|-\d{8})?-[bcdfghjklmnpqrstvwxz2456789]{5}$|-\d+$/, '')
}

function repeatId(namespace: string, what: string, at: number): string {
  return `${namespace}-${fingerprint(what)}-${Math.floor(at / REPEAT_MS)}`
}

export function sightRestart(pod: Pod, workload: string | undefined, now: number): Sighting {
  const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {}
  const endOf = ({ lastState }: (typeof containerStatuses)[number]): string => lastState?.terminated?.finishedAt ?? ''
  const [last] = [...containerStatuses, ...initContainerStatuses].sort((a, b) => compareText(endOf(b), endOf(a)))
  const { reason, exitCode } = last?.lastState?.terminated ?? {}
  const cause = exitCode === undefined ? '' : ` after ${reason ?? 'an exit'} (code ${exitCode})`
  return sight(pod, now, {
    id: repeatId(refOf(pod).namespace, `restart ${workload ?? pod.metadata.name}`, now),
    type: 'restart',
    by: 'kubelet',
    workload: workload?.replace('/', ' '),
    summary: `Container ${last?.name} of ${nameOf(pod)} restarted${cause}.`,
  })
}

export function sightWarning(event: KubeEvent): Sighting {
  const { kind, name, reason, message, lastAt } = toHappening(event)
  const { namespace } = refOf(event)
  return {
    id: repeatId(namespace, `${reason} ${kind} ${kind === 'Pod' ? familyName(name) : name}`, lastAt),
    type: 'warning',
    at: new Date(lastAt).toISOString(),
    by: (event.source?.component || event.reportingComponent || UNKNOWN).slice(0, 128),
    object: {
      apiVersion: event.involvedObject.apiVersion?.slice(0, 320) ?? 'v1',
      kind: kind.slice(0, 64),
      namespace,
      name: name.slice(0, 253),
    },
    summary: `${reason}: ${message}`.slice(0, MAX_MESSAGE),
    fields: [],
  }
}
