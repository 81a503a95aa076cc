import { liveObject } from '@/lib/core/features/changes/undo'
import { isOwnedBy } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { notKept } from '@/lib/core/model/kept'
import { isKind, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { consent, type Plan } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS } from './annotations'
import { inlineKey, KEY_PATH, readKeyPair } from './certificates'
import { isAmong, isEntryPoint, KINDS, listEntryPoints, readTraffic, unseenKinds } from './entry-points'
import { clashes } from './make-entry'
import { standsInFor } from './managed-swap'
import { patchBack } from './patch-memo'
import { findGenerator } from './plan-entry-point'
import { isSame, read, type SwapMemo, swapSteps } from './swap'
import { addressOf, mergeWarnings } from './traffic'

/** An entry point that the caller cannot see may use it too. `edited` is one as this undo leaves it. */
function mayBeUsed(facts: Facts, secret: KubeObject, going: KubeObject[], edited?: KubeObject): boolean {
  const { namespace, name } = refOf(secret)
  return (
    unseenKinds(facts, namespace).includes('Ingress') ||
    listEntryPoints(facts, namespace).some(
      (entry) =>
        !isAmong(entry, going) &&
        readTraffic(facts, edited && isAmong(entry, [edited]) ? edited : entry).rules.some(
          ({ tls }) => !tls?.inline && [tls?.secret, tls?.destinationCa?.secret].includes(name),
        ),
    )
  )
}

/** What later changes have put in the place of the entry points that this one made. */
function findSuccessors(facts: Facts, memo: SwapMemo, returning: ObjectRef[], resource?: KubeObject): KubeObject[] {
  const gone = memo.made.filter((ref) => ref.kind !== 'Secret' && !liveObject(facts, ref))
  if (gone.length === 0) return []
  const served = memo.removed.flatMap(({ manifest }) => readTraffic(facts, manifest).rules.map(addressOf))
  return listEntryPoints(facts, memo.namespace).filter((entry) => {
    if ([...returning, ...memo.made].some((ref) => isSame(ref, refOf(entry))) || findGenerator(facts, entry))
      return false
    if (resource && memo.awaited && (isOwnedBy(entry, resource) || standsInFor(entry, resource))) return true
    const [kind = '', name] = entry.metadata.annotations?.[ANNOTATIONS.madeFrom]?.split('/') ?? []
    if (gone.some((ref) => ref.kind === kind && ref.name === name)) return true
    return kind in KINDS && readTraffic(facts, entry).rules.some((rule) => served.includes(addressOf(rule)))
  })
}

/** Brings back the old before it removes the new, from wherever the change stopped. */
export function undoSwap(stored: unknown, facts: Facts): Plan {
  const memo = stored as SwapMemo
  const restored = memo.patched.map((patched) => patchBack(facts, patched))
  const [patch, ...echoes] = restored.flatMap(({ steps }) => steps)
  const warnings = restored.flatMap((part) => part.warnings)
  const create = memo.removed.map(({ manifest, keySecret }) =>
    liveObject(facts, refOf(manifest)) || !keySecret
      ? manifest
      : withValues(manifest, { [KEY_PATH]: readKeyPair(facts, memo.namespace, keySecret).key }),
  )

  const made = memo.made.flatMap((ref) => liveObject(facts, ref) ?? [])
  const ours = made.filter(
    (object) => object.metadata.annotations?.[ANNOTATIONS.madeFrom] || object.kind === memo.awaited?.kind,
  )
  const entries = ours.filter(isEntryPoint)
  const returning = [...create.map(refOf), ...(memo.dismissed ? [memo.dismissed] : [])]
  const successors = findSuccessors(facts, memo, returning, patch?.object)
  const edited = patch && withValues(patch.object, patch.edits)
  const secrets = ours.filter(
    (object) => isKind(object, SECRET) && !mayBeUsed(facts, object, [...entries, ...successors], edited),
  )
  for (const entry of entries) {
    if (notKept([{ path: '/spec', after: memo.specs[entry.metadata.name] }], entry).length > 0)
      warnings.push(consent('changed-since', `${nameOf(entry)} has been changed since. Undo deletes it as it is.`))
  }

  for (const entry of successors) {
    const since = `${nameOf(entry)} has since taken the place of what this change made`
    if (inlineKey(entry) && !(patch && isOwnedBy(entry, patch.object)))
      throw new Problem(409, 'replaced-since', `${since}, and holds a private key. Undo that later change first.`)
    warnings.push(consent('changed-since', `${since}. Undo deletes it.`))
  }
  const going = [...entries, ...successors]
  const rules = create.flatMap((entry) => readTraffic(facts, entry).rules)
  warnings.push(
    ...clashes(facts, memo.namespace, { rules, losses: [] }, [...going, ...create]).map((warning) => ({
      ...warning,
      needsConsent: warning.code === 'host-taken',
    })),
  )

  const reopened = memo.made.some(({ kind }) => kind !== 'Secret') ? [] : returning.filter((ref) => !read(facts, ref))
  if (reopened.length > 0)
    warnings.push(
      consent('wider-exposure', `The app is opened to the outside again, through ${listed(reopened.map(nameOf))}.`),
    )
  if (returning.length === 0 && going.length > 0)
    warnings.push(consent('entry-point-removed', `Clients of ${listed(going.map(nameOf))} are cut off.`))

  const others = ours.filter((object) => !isEntryPoint(object) && !isKind(object, SECRET))
  const subject = patch?.object ?? going[0] ?? others[0] ?? create[0]
  if (!subject) throw new Problem(409, 'nothing-to-undo', 'What this change made is already gone.')
  const summary = `Restore the entry points of ${nameOf(subject)}.`
  const remove = [...going, ...others, ...secrets]
  const swap = {
    summary,
    subject,
    warnings,
    create,
    patch,
    awaited: memo.dismissed,
    idle: memo.idle,
    remove,
    released: true,
  }
  const ordered = swapSteps(facts, swap, echoes)
  return {
    summary,
    subject,
    ...ordered,
    warnings: mergeWarnings([...warnings, ...ordered.warnings]),
    undo: { by: 'nothing', why: 'To have the new entry point again, make the change again.' },
  }
}
