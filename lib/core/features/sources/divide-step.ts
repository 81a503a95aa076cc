import { isBookkeeping, toManifest } from '@/lib/core/model/fields'
import { isKind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { CreateStep, PatchStep, WriteStep } from '@/lib/core/model/plan'
import { isRecord, pointer, withValues } from '@/lib/core/model/pointer'
import { secretsIn } from '@/lib/core/model/redact'
import { type IgnoredField, isWithin, refusal } from '@/lib/core/model/source'
import { at, describeKeys, diffValues, type FieldChange, follow, isMade, readField } from './field-changes'

// Which part of a step belongs in its source, and which part stays in the cluster.

export function stepChanges({ object, edits }: PatchStep): FieldChange[] {
  return diffValues(object, JSON.parse(JSON.stringify(withValues(object, edits))))
}

/** Where a change is, or would be, in the live object. */
export function livePointer(object: KubeObject, { keys }: FieldChange): string {
  const { path, rest } = follow(object, keys)
  return pointer(...path, ...rest.map((key) => (typeof key === 'object' ? '-' : key)))
}

/** The changes that are neither Trimtab's own notes nor in fields that the reconciler never writes. */
export function contestedChanges(step: PatchStep, ignored: IgnoredField[]): FieldChange[] {
  return stepChanges(step).filter((change) => {
    const path = livePointer(step.object, change)
    const isNote = (inner: string): boolean =>
      isBookkeeping({ path: inner }) || inner.endsWith('last-applied-configuration')
    const emptied = isRecord(change.before) && Object.keys(change.before).every((key) => isNote(path + pointer(key)))
    const onlyNotes = isNote(path) || (path.endsWith('/annotations') && emptied)
    return !onlyNotes && !ignored.some((field) => field.respected && isWithin(path, field.path))
  })
}

/** Whether applying the render would leave a change alone, because the render says nothing there. */
export function isAbsent(rendered: KubeObject, { keys }: FieldChange): boolean {
  const { path, rest } = follow(rendered, keys)
  if (typeof rest[0] !== 'string') return false
  // A list is applied whole, unless Kubernetes knows how to merge it.
  const merges = ['', 'apps', 'batch'].includes(kindOf(rendered).group)
  return merges || path.every((key) => typeof key === 'string')
}

/** The step's edits that hold one of these changes. */
export function narrowStep(step: PatchStep, changes: FieldChange[]): PatchStep | undefined {
  const paths = changes.map((change) => livePointer(step.object, change))
  const edits = Object.entries(step.edits).filter(([edit]) =>
    paths.some(
      (path) => isWithin(path, edit) || isWithin(edit, path) || isWithin(edit, path.replace(/\/-(\/.*)?$/, '')),
    ),
  )
  return edits.length > 0 ? { ...step, edits: Object.fromEntries(edits) } : undefined
}

/** A new object as a file should hold it, and the patch that adds Trimtab's notes once it exists. */
export function divideCreate({ object }: CreateStep): { manifest: KubeObject; rest?: PatchStep } {
  const all = Object.entries(object.metadata.annotations ?? {})
  const notes = all.filter(([name]) => name.startsWith('trimtab.dev/'))
  const others = all.filter(([name]) => !/^trimtab\.dev\/|last-applied-configuration$|\/tracking-id$/.test(name))
  const manifest = withValues(toManifest(object), {
    '/metadata/annotations': others.length > 0 ? Object.fromEntries(others) : undefined,
    '/metadata/ownerReferences': undefined,
  })
  const edits = Object.fromEntries(notes.map(([name, note]) => [pointer('metadata', 'annotations', name), note]))
  return { manifest, rest: notes.length > 0 ? { verb: 'patch', object: manifest, edits } : undefined }
}

/** Whether every value of the render is in the live value too, which adds only defaults. */
function agrees(rendered: unknown, live: unknown): boolean {
  if (typeof rendered !== 'object' || rendered === null)
    return rendered === null || String(rendered) === String(live ?? '')
  if (Array.isArray(rendered) && rendered.length !== (Array.isArray(live) ? live.length : 0)) return false
  return Object.entries(rendered).every(([key, value]) => agrees(value, at(live, [key])))
}

/** Refuses to carry a whole list or text, or a place in a list, over to a source that has since moved on. */
export function checkDrift(live: KubeObject, rendered: KubeObject, change: FieldChange, sourceName: string): void {
  const { keys, before, after } = change
  const index = keys.findLastIndex((key) => typeof key === 'number')
  const isWhole = Array.isArray(after) || (typeof before === 'string' && before.includes('\n'))
  const scope = index >= 0 ? keys.slice(0, index) : isWhole ? keys : undefined
  const inSource = scope && readField(rendered, scope)
  const lacksItem = follow(rendered, keys)
    .rest.slice(0, -1)
    .some((key) => typeof key !== 'string')
  const moved = scope && inSource !== undefined && !agrees(inSource, readField(live, scope))
  if (isMade(rendered, change) || !(moved || lacksItem)) return
  const where = `${describeKeys(scope ?? keys)} of ${nameOf(live)}`
  throw refusal('drifted', `The cluster and the source of ${sourceName} disagree on ${where}. Sync it first.`)
}

/** The values of these changes that reviews hide: env values, and secrets proper. */
export function findHiddenValues(kind: string, changes: FieldChange[]): { env: string[]; secret: string[] } {
  const found = { env: [] as string[], secret: [] as string[] }
  const walk = (path: string, value: unknown): void => {
    if (typeof value === 'object' && value)
      Object.entries(value).forEach(([key, item]) => walk(path + pointer(key), item))
    else
      found[/\/env\/\d+\/value$|_extra_env$/.test(path) ? 'env' : 'secret'].push(
        ...secretsIn(kind, [{ path, after: value }]),
      )
  }
  for (const { keys, after } of changes) walk(pointer(...keys.map((key) => (typeof key === 'object' ? 0 : key))), after)
  return found
}

export function isSecretStep({ object }: WriteStep): boolean {
  return isKind(object, SECRET)
}
