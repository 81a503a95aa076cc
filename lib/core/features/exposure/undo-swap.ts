import { liveObject } from '@/lib/core/features/changes/undo'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { notKept } from '@/lib/core/model/kept'
import { isKind, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { consent, type Plan } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS } from './annotations'
import { readKeyPair } from './certificates'
import { isEntryPoint, listEntryPoints, readTraffic } from './entry-points'
import { KEY_PATH } from './kept-keys'
import { patchBack } from './patch-memo'
import { read, type SwapMemo, swapSteps } from './swap'
import { mergeWarnings } from './traffic'

function usedElsewhere(facts: Facts, secret: KubeObject, going: KubeObject[]): boolean {
  const uids = going.map(({ metadata }) => metadata.uid)
  return listEntryPoints(facts, secret.metadata.namespace!).some(
    (entry) =>
      !readOwnerChain(facts, entry).some(({ object }) => uids.includes(object?.metadata.uid)) &&
      readTraffic(facts, entry).rules.some(
        ({ tls }) => !tls?.inline && [tls?.secret, tls?.destinationCa?.secret].includes(secret.metadata.name),
      ),
  )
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
  const secrets = ours.filter((object) => isKind(object, SECRET) && !usedElsewhere(facts, object, entries))
  for (const entry of entries) {
    if (notKept([{ path: '/spec', after: memo.specs[entry.metadata.name] }], entry).length > 0)
      warnings.push(consent('changed-since', `${nameOf(entry)} has been changed since. Undo deletes it as it is.`))
  }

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
  const summary = `Restore the entry points of ${nameOf(subject)}.`
  const remove = [...entries, ...secrets]
  return {
    summary,
    subject,
    ...swapSteps(
      facts,
      { summary, subject, warnings, create, patch, awaited: memo.dismissed, idle: memo.idle, remove, released: true },
      echoes,
    ),
    warnings: mergeWarnings(warnings),
    undo: { by: 'nothing', why: 'To have the new entry point again, make the change again.' },
  }
}
