import { dequal } from 'dequal'
import { liveObject } from '@/lib/core/features/changes/undo'
import type { Facts } from '@/lib/core/model/facts'
import { changedFields, type Field, isBookkeeping, madeParents } from '@/lib/core/model/fields'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { consent, type PatchStep, type Redirect } from '@/lib/core/model/plan'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { inlineKey, KEY_PATH, readKeyPair, withoutKey } from './certificates'

/** A patch as undo needs it. Stored with the change, so in place of a private key it names the Secret that holds it. */
export interface PatchMemo {
  object: ObjectRef
  uid?: string
  fields: Field[]
  ownersAgree?: boolean
  keySecret?: string
}

export function rememberPatch(patch: PatchStep, keySecret?: string): PatchMemo {
  const { object, edits, ownersAgree } = patch
  const [before, after] = [withoutKey(object), withoutKey(withValues(object, edits))]
  // A block that the patch makes goes again as a whole: an empty one can mean something to an operator.
  const outermost = (path: string): string => madeParents(patch).find((block) => path.startsWith(`${block}/`)) ?? path
  const paths = [...new Set(changedFields(patch).map(({ path }) => outermost(path)))]
  const fields = paths.map((path) => ({ path, before: valueAt(before, path), after: valueAt(after, path) }))
  return { object: refOf(object), uid: object.metadata.uid, fields, ownersAgree, keySecret }
}

export function patchBack(
  facts: Facts,
  { object: ref, uid, fields, ownersAgree, keySecret }: PatchMemo,
): Pick<Redirect, 'warnings'> & { steps: [PatchStep] } {
  const object = liveObject(facts, ref)
  if (!object || object.metadata.uid !== uid)
    throw new Problem(409, 'object-replaced', `${nameOf(ref)} has been deleted since, so there is nothing to put back.`)
  const now = withoutKey(object)
  const isNow = (path: string, value: unknown): boolean => dequal(value, valueAt(now, path))
  const touched = fields.some(
    (field) => !isBookkeeping(field) && !isNow(field.path, field.before) && !isNow(field.path, field.after),
  )
  const warnings = touched
    ? [consent('changed-since', `${nameOf(ref)} has been changed since. Undo overwrites that.`)]
    : []

  // A change that stopped early has not moved the key, and may not have made its Secret.
  const unwritten = fields.every(({ path, before }) => isNow(path, before))
  const key = keySecret && (unwritten ? inlineKey(object) : readKeyPair(facts, ref.namespace, keySecret).key)
  const restored = withValues(object, {
    ...Object.fromEntries(fields.map(({ path, before }) => [path, before])),
    ...(key && { [KEY_PATH]: key }),
  })
  const edits = Object.fromEntries(fields.map(({ path }) => [path, valueAt(restored, path)]))
  return { steps: [{ verb: 'patch', object, edits, ownersAgree }], warnings }
}
