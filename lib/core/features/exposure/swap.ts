import type { Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { changedFields } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import type { Blocker, Check, PatchStep, Plan, Step, Warning } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { listed } from '@/lib/core/model/words'
import { admissionCheck, awaitServed, describeAwaited, describeComing, servedRules, warnUnserved } from './admission'
import { ANNOTATIONS, kindAndName } from './annotations'
import { inlineKey, keeperOf, withoutKey } from './certificates'
import { isEntryPoint } from './entry-points'
import { type PatchMemo, rememberPatch } from './patch-memo'
import { addressOf, loss, mergeWarnings } from './traffic'

/** A change of entry points, in the order that never leaves the app without one. */
export interface Swap {
  summary: string
  subject: KubeObject
  /** Those that exist already were made by an earlier, unfinished run. */
  create?: KubeObject[]
  patch?: PatchStep
  echo?: PatchStep
  /** What an operator makes of the patch. */
  awaited?: ObjectRef
  /** To wait for when nothing is awaited: a run that began before the patch would make the old object again. */
  idle?: Check
  /** It is this patch that orders `awaited`, so undo removes it. */
  ordered?: boolean
  remove?: KubeObject[]
  /** The one of `remove` that its operator makes again once the patch is undone. */
  dismissed?: ObjectRef
  /** The owners of what is removed will not make it again. */
  released?: boolean
  /** Secrets that may hold the key of a removed Route. */
  secrets?: string[]
  warnings: Warning[]
  effects?: string[]
  expect?: Check[]
  blocked?: Blocker[]
}

/** Stored with the change. Where a private key belongs, it names the Secret that holds it. */
export interface SwapMemo {
  version: 1
  namespace: string
  made: ObjectRef[]
  /** The spec of each entry point among them, by name, to tell whether someone has changed it since. */
  specs: Record<string, unknown>
  /** The operator's object among `made`, which bears no mark. */
  awaited?: ObjectRef
  patched: PatchMemo[]
  removed: { manifest: KubeObject; keySecret?: string }[]
  dismissed?: ObjectRef
  idle?: Check
}

export function read(facts: Facts, ref: ObjectRef): KubeObject | undefined {
  return ifReadable(facts.get(kindOf(ref), ref.namespace, ref.name))
}

export function isSame(a: ObjectRef | undefined, b: ObjectRef): boolean {
  return a?.kind === b.kind && a.name === b.name
}

function existence(object: ObjectRef, blocked?: Blocker[]): Check {
  return { type: 'holds', object, holds: {}, waiting: `Waiting for the operator to make ${nameOf(object)}.`, blocked }
}

/** A patched entry point still bears the verdict on what it was. */
function readmission(patch: PatchStep): Check {
  const { object } = patch
  const changed = changedFields(patch).filter(({ path }) => path.startsWith('/spec'))
  const host = changed.find(({ path }) => path === '/spec/host')?.after as string | undefined
  const { generation } = object.metadata
  return admissionCheck(refOf(object), {
    host,
    generation: generation && changed.length > 0 ? generation + 1 : undefined,
  })
}

export function swapSteps(
  facts: Facts,
  { create = [], patch, awaited, idle, remove = [], released, blocked, expect = [] }: Swap,
  more: PatchStep[] = [],
): Pick<Plan, 'steps' | 'expect' | 'warnings'> {
  const edited = patch && isEntryPoint(patch.object) ? patch : undefined
  const made = create.filter(isEntryPoint)
  const coming = [
    ...[...made, ...(edited ? [withValues(edited.object, edited.edits)] : [])].map((entry) =>
      describeComing(facts, entry),
    ),
    ...(awaited ? [describeAwaited(facts, awaited, patch, blocked)] : []),
  ]
  const going = remove.filter(isEntryPoint)
  const served = going.length > 0 ? coming.map((entry) => awaitServed(facts, entry, going)) : []
  const rests: Step[] = idle && !awaited && remove.length > 0 ? [{ verb: 'wait', until: idle }] : []
  return {
    steps: [
      ...create.filter((object) => !read(facts, refOf(object))).map((object): Step => ({ verb: 'create', object })),
      // An operator's old object stays until it is deleted, so the patch need not wait.
      ...(patch ? [patch] : []),
      ...more,
      ...served.flatMap(({ steps }) => steps),
      ...rests,
      ...remove.map((object): Step => ({ verb: 'delete', object, ownersAgree: released })),
    ],
    warnings: [...coming.flatMap((entry) => warnUnserved(facts, entry)), ...served.flatMap(({ warnings }) => warnings)],
    expect: [
      ...(awaited ? [existence(awaited, blocked), admissionCheck(awaited)] : []),
      ...expect,
      ...made.map((entry) => admissionCheck(refOf(entry))),
      ...(edited ? [readmission(edited)] : []),
      ...remove.map((object): Check => ({ type: 'gone', object: refOf(object) })),
    ],
  }
}

/** The Routes whose private key the swap takes away, and that no operator would put back. */
function losingKeys({ patch, remove = [], dismissed }: Swap): Route[] {
  const rekeyed =
    patch && inlineKey(patch.object) !== inlineKey(withValues(patch.object, patch.edits)) ? [patch.object] : []
  return [...rekeyed, ...remove.filter((object) => !isSame(dismissed, refOf(object)))].filter(inlineKey) as Route[]
}

export function planSwap(facts: Facts, swap: Swap): Plan {
  const create = [...(swap.create ?? [])]
  const warnings = [...swap.warnings]
  const effects = [...(swap.effects ?? [])]
  const serves = create
    .filter(isEntryPoint)
    .flatMap((entry) => servedRules(facts, describeComing(facts, entry)).filter(({ host }) => host))
  if (serves.length > 0)
    effects.unshift(`It serves ${listed(serves.map((rule) => `${rule.tls ? 'https' : 'http'}://${addressOf(rule)}`))}.`)
  const keepers = new Map<KubeObject, string>()
  const losing = losingKeys(swap)
  for (const route of losing) {
    const secret = keeperOf(facts, route, create, swap.secrets ?? [])
    if (!secret) {
      warnings.push(
        loss(
          'key',
          `The private key of ${nameOf(route)} is lost for good: you may not read and create Secrets, so it cannot be kept for undo.`,
        ),
      )
      continue
    }
    keepers.set(route, secret.metadata.name)
    if (secret.metadata.annotations?.[ANNOTATIONS.madeFrom] === kindAndName(route) && !create.includes(secret))
      create.unshift(secret)
    effects.push(`The certificate and key of ${nameOf(route)} are kept in ${nameOf(secret)}.`)
  }

  const { patch, dismissed, remove = [] } = swap
  const awaited = swap.ordered ? swap.awaited : undefined
  const memo: SwapMemo = {
    version: 1,
    namespace: swap.subject.metadata.namespace!,
    made: [...create.map(refOf), ...(awaited ? [awaited] : [])],
    specs: Object.fromEntries(
      create.filter(isEntryPoint).map((entry) => [entry.metadata.name, withoutKey(entry).spec]),
    ),
    awaited,
    patched: [patch, swap.echo].flatMap((step) => (step ? rememberPatch(step, keepers.get(step.object)) : [])),
    removed: remove
      .filter((object) => !isSame(dismissed, refOf(object)))
      .map((object) => ({ manifest: withoutKey(object), keySecret: keepers.get(object) })),
    dismissed,
    idle: awaited && swap.idle,
  }
  const ordered = swapSteps(facts, { ...swap, create })
  return {
    summary: swap.summary,
    subject: swap.subject,
    ...ordered,
    warnings: mergeWarnings([...warnings, ...ordered.warnings]),
    effects,
    undo:
      keepers.size < losing.length
        ? { by: 'nothing', why: 'A private key could not be kept.' }
        : { by: 'planner', memo },
  }
}
