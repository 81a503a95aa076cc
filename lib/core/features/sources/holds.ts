import { dequal } from 'dequal'
import { z } from 'zod'
import { parseStoredJson } from '@/lib/core/model/annotations'
import type { Hold } from '@/lib/core/model/delivery'
import { type Facts, optional } from '@/lib/core/model/facts'
import { withoutIdleSteps } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import type { PatchStep, WriteStep } from '@/lib/core/model/plan'
import { pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { objectKey, refusal, type Source } from '@/lib/core/model/source'
import { findSource } from './find-source'

/**
 * A hold keeps Argo CD or Flux from putting a live write back. It needs no repository.
 *
 * - `planHold(facts, steps, key)` gives the patches to write before the steps, and `holds`, a small memo to store
 *   before writing them. Both are empty if no reconciler would act. It throws where the reconciler cannot be found or held.
 * - `planHoldRelease(facts, holds)` gives the patches that remain to be written, so it can be asked again after a crash.
 *
 * The held object notes the marks of each `key`, so holds can overlap, and the last one to go restores it. Read the
 * facts with `withSourceAccess`, since teams can seldom read an Application. Writing it takes their own right.
 */

const HOLDS = 'trimtab.dev/holds'
const NOTE = pointer('metadata', 'annotations', HOLDS)
const MAX_CHAIN = 6

const markSchema = z.object({
  path: z.string(),
  value: z.unknown(),
  /** The value is an item of the list at `path`. */
  item: z.boolean().optional(),
  was: z.unknown().optional(),
})
const noteSchema = z.object({ format: z.literal(1), holds: z.record(z.string(), z.array(markSchema)) })

export type Mark = z.infer<typeof markSchema>

declare module '@/lib/core/model/owner' {
  interface Owner {
    /** The narrowest marks that make this source's reconciler leave a write alone. None if it would anyway. */
    hold?(source: Source, step: WriteStep): { object: KubeObject; marks: Mark[] } | undefined
  }
}

function readHolds({ metadata }: KubeObject): Record<string, Mark[]> {
  return parseStoredJson(metadata.annotations?.[HOLDS], noteSchema)?.holds ?? {}
}

function withHolds(object: KubeObject, holds: Record<string, Mark[]>): KubeObject {
  const note = Object.keys(holds).length > 0 ? JSON.stringify({ format: 1, holds }) : undefined
  return withValues(object, { [NOTE]: note })
}

function isSame(a: Mark, b: Mark): boolean {
  return a.path === b.path && dequal(a.value, b.value)
}

function itemsAt(object: KubeObject, path: string): unknown[] {
  const list = valueAt(object, path)
  return Array.isArray(list) ? list : []
}

function take(object: KubeObject, key: string, mark: Mark): KubeObject {
  const { path, value, item } = mark
  const holds = readHolds(object)
  const shared = Object.values(holds)
    .flat()
    .find((other) => isSame(other, mark))
  const isSo = (item ? itemsAt(object, path) : [valueAt(object, path)]).some((one) => dequal(one, value))
  // What someone else has set is not Trimtab's to take away afterwards.
  if (isSo && !shared) return object
  const own = (holds[key] ?? []).filter((other) => !isSame(other, mark))
  const noted = shared ?? { ...mark, was: item ? undefined : valueAt(object, path) }
  const marked = isSo ? object : withValues(object, { [path]: item ? [...itemsAt(object, path), value] : value })
  return withHolds(marked, { ...holds, [key]: [...own, noted] })
}

function release(object: KubeObject, key: string): KubeObject {
  const { [key]: own = [], ...others } = readHolds(object)
  const kept = Object.values(others).flat()
  const restored = own.reduce((copy, mark) => {
    const { path, value, item, was } = mark
    if (kept.some((other) => isSame(other, mark))) return copy
    if (!item) return dequal(valueAt(copy, path), value) ? withValues(copy, { [path]: was }) : copy
    const left = itemsAt(copy, path).filter((one) => !dequal(one, value))
    return withValues(copy, { [path]: left.length > 0 ? left : undefined })
  }, object)
  return withHolds(restored, others)
}

function toPatches(object: KubeObject, wanted: KubeObject, key: string): PatchStep[] {
  const marks = [object, wanted].flatMap((one) => readHolds(one)[key] ?? [])
  const paths = [NOTE, ...marks.map(({ path }) => path)]
  const edits = Object.fromEntries(paths.map((path) => [path, valueAt(wanted, path)]))
  return withoutIdleSteps([{ verb: 'patch', object, edits, ownersAgree: true }]) as PatchStep[]
}

/** The object as it is once every hold has gone. */
export function withoutHolds<T extends KubeObject>(object: T): T {
  return Object.keys(readHolds(object)).reduce<KubeObject>(release, object) as T
}

/** The cluster without Trimtab's holds. A held field is still its source's, however the reconciler is set just now. */
export function ignoringHolds(facts: Facts): Facts {
  return {
    ...facts,
    get(kind, namespace, name, subresource) {
      const read = facts.get(kind, namespace, name, subresource)
      return read.gap ? read : { value: withoutHolds(read.value) }
    },
    list(kind, namespace, selectors) {
      const read = facts.list(kind, namespace, selectors)
      return read.gap ? read : { value: read.value.map(withoutHolds) }
    },
  }
}

/** The patches to write before these steps, outermost first, so that no reconciler puts them back. `key` names the holder. */
export function planHold(facts: Facts, steps: WriteStep[], key: string): { steps: PatchStep[]; holds: Hold[] } {
  const held = new Map<string, { object: KubeObject; wanted: KubeObject; reconciler: string }>()
  function holdFor(step: WriteStep, depth: number): void {
    const source = step.verb === 'create' ? undefined : findSource(ignoringHolds(facts), withoutHolds(step.object))
    const found = source && ask(facts, (owner) => owner.hold?.(source, step))
    if (!found || found.marks.length === 0) return
    const { namespace, name } = refOf(found.object)
    const object = optional(facts.get(kindOf(found.object), namespace, name), nameOf(found.object))!
    if (objectKey(object) !== objectKey(step.object)) {
      const [owner] = object.metadata.ownerReferences ?? []
      if (owner || depth >= MAX_CHAIN) {
        const who = owner ? nameOf(owner) : 'A long chain of sources'
        throw refusal('cannot-hold', `${who} would take a hold off ${source.name} again. Go through Git alone.`)
      }
      const edits = Object.fromEntries(found.marks.map(({ path, value }) => [path, value]))
      holdFor({ verb: 'patch', object, edits }, depth + 1)
    }
    const start = held.get(objectKey(object))?.wanted ?? object
    const wanted = found.marks.reduce((copy, mark) => take(copy, key, mark), start)
    if (wanted !== object) held.set(objectKey(object), { object, wanted, reconciler: source.name })
  }
  for (const step of steps) holdFor(step, 0)
  const all = [...held.values()]
  return {
    steps: all.flatMap(({ object, wanted }) => toPatches(object, wanted, key)),
    holds: all.map(({ object, reconciler }) => ({ reconciler, object: refOf(object), key })),
  }
}

/** What remains to be written to release these holds, innermost first. None once they have gone. */
export function planHoldRelease(facts: Facts, holds: Hold[]): PatchStep[] {
  return holds.toReversed().flatMap(({ object: ref, key }) => {
    const object = optional(facts.get(kindOf(ref), ref.namespace, ref.name), nameOf(ref))
    return object && readHolds(object)[key] ? toPatches(object, release(object, key), key) : []
  })
}
