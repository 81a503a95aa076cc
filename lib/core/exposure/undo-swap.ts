import { dequal } from 'dequal'
import { consent, type PatchStep, type Plan, type Warning } from '@/lib/core/changes/plan'
import { type Facts, required } from '@/lib/core/kube/facts'
import { isKind, kindOf, SECRET } from '@/lib/core/kube/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/kube/objects'
import { valueAt, withValues } from '@/lib/core/kube/pointer'
import { chainOf } from '@/lib/core/owners/chain'
import { Problem } from '@/lib/core/problem'
import { capitalised, listed } from '@/lib/core/words'
import { readKeyPair } from './certificates'
import { isEntryPoint, listEntryPoints, readTraffic } from './entry-points'
import { KEY_PATH, withoutKey } from './kept-keys'
import { MARKS } from './marks'
import { read, type SwapMemo, swapSteps } from './swap'
import { mergeWarnings } from './traffic'

function changedSince(object: KubeObject, fate: string): Warning {
  return consent('changed-since', `Someone has changed ${nameOf(object)} since. Undo ${fate}.`)
}

/** Tells "gone" from "may not look", which must not pass for it. */
function present(facts: Facts, ref: ObjectRef): KubeObject | undefined {
  const found = facts.get(kindOf(ref), ref.namespace, ref.name)
  return found.gap === 'missing' ? undefined : required(found, `${nameOf(ref)} in ${ref.namespace}`)
}

function patchBack(
  facts: Facts,
  { object: ref, uid, fields, keySecret }: NonNullable<SwapMemo['patched']>,
  warnings: Warning[],
): PatchStep {
  const object = present(facts, ref)
  if (!object || object.metadata.uid !== uid)
    throw new Problem(409, 'replaced', `${nameOf(ref)} has been deleted since, so there is nothing to undo.`)
  const now = withoutKey(object)
  if (fields.some(({ path, before, after }) => ![before, after].some((value) => dequal(value, valueAt(now, path)))))
    warnings.push(changedSince(object, 'overwrites that'))
  const edits = Object.fromEntries(fields.map(({ path, before }) => [path, before]))
  if (!keySecret) return { verb: 'patch', object, edits }
  // A change that stopped early has not moved the key, and may not have made its Secret.
  if (fields.every(({ path, before }) => dequal(before, valueAt(now, path))))
    return { verb: 'patch', object, edits: {} }
  const { key } = readKeyPair(facts, ref.namespace, keySecret)
  const whole = edits['/spec/tls']
  return {
    verb: 'patch',
    object,
    edits: { ...edits, ...(whole ? { '/spec/tls': { ...whole, key } } : { [KEY_PATH]: key }) },
  }
}

function usedElsewhere(facts: Facts, secret: KubeObject, going: KubeObject[]): boolean {
  const uids = going.map(({ metadata }) => metadata.uid)
  return listEntryPoints(facts, secret.metadata.namespace!).some(
    (entry) =>
      !chainOf(facts, entry).some(({ object }) => uids.includes(object?.metadata.uid)) &&
      readTraffic(facts, entry).rules.some(
        ({ tls }) => !tls?.inline && [tls?.secret, tls?.destinationCa?.secret].includes(secret.metadata.name),
      ),
  )
}

/** Brings back the old before it removes the new, from wherever the change stopped. */
export function undoSwap(stored: unknown, facts: Facts): Plan {
  const memo = stored as SwapMemo
  const warnings: Warning[] = []
  const create = memo.removed.map(({ manifest, keySecret }) =>
    present(facts, refOf(manifest)) || !keySecret
      ? manifest
      : withValues(manifest, { [KEY_PATH]: readKeyPair(facts, memo.namespace, keySecret).key }),
  )
  const patch = memo.patched && patchBack(facts, memo.patched, warnings)

  const made = memo.made.flatMap((ref) => present(facts, ref) ?? [])
  const ours = made.filter(
    (object) => object.metadata.annotations?.[MARKS.madeFrom] || object.kind === memo.awaited?.kind,
  )
  const entries = ours.filter(isEntryPoint)
  const secrets = ours.filter((object) => isKind(object, SECRET) && !usedElsewhere(facts, object, entries))
  for (const entry of entries.filter(
    ({ kind, metadata }) => kind !== memo.awaited?.kind && (metadata.generation ?? 1) > 1,
  ))
    warnings.push(changedSince(entry, 'deletes it'))

  const returning = [...create.map(refOf), ...(memo.dismissed ? [memo.dismissed] : [])]
  const reopened = memo.made.some(({ kind }) => kind !== 'Secret') ? [] : returning.filter((ref) => !read(facts, ref))
  if (reopened.length > 0)
    warnings.push(
      consent('wider-exposure', `The app is opened to the outside again, through ${listed(reopened.map(nameOf))}.`),
    )
  if (returning.length === 0 && entries.length > 0)
    warnings.push(consent('entry-point-removed', `Clients of ${listed(entries.map(nameOf))} are cut off.`))

  const subject = patch?.object ?? entries[0] ?? create[0]
  if (!subject) throw new Problem(409, 'nothing-to-undo', 'What this change made is already gone.')
  const acts = [
    returning.length > 0 && `bring back ${listed(returning.map(nameOf))}`,
    entries.length > 0 && `remove ${listed(entries.map(nameOf))}`,
  ].filter(Boolean)
  const summary = capitalised(acts.join(' and ') || `restore ${nameOf(subject)}`)
  const remove = [...entries, ...secrets]
  return {
    summary: `${summary}.`,
    subject,
    ...swapSteps(facts, { summary, subject, warnings, create, patch, awaited: memo.dismissed, remove, released: true }),
    warnings: mergeWarnings(warnings),
    undo: { by: 'nothing', why: 'To have the new entry point again, make the change again.' },
  }
}
