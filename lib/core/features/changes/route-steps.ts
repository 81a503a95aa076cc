import type { RecordStep } from '@/lib/core/model/change'
import { isBookkeeping, isWrite } from '@/lib/core/model/fields'
import { nameOf } from '@/lib/core/model/objects'
import { notice, type PatchStep, type Step, type Warning, type WriteStep } from '@/lib/core/model/plan'
import { HIDDEN } from '@/lib/core/model/redact'
import { type Prepared, recordStep } from './prepare'

// Lays a plan's steps out anew, once it is known which of them go to a source.

export const RECONCILER_CODES = ['argo-cd', 'flux', 'helm']
/** What an earlier routing said, and an undo has kept. */
const ROUTING_CODES = ['side-effects', 'env-in-git', 'helm-hooks', 'helm-regenerates']

/** A step that its source takes. */
export interface Sourced extends Pick<RecordStep, 'source' | 'sync'> {
  writer: 'git' | 'helm'
  /** What is left to write live once the source has synced. */
  rest?: WriteStep
}

export interface Layout {
  via: 'git' | 'both'
  sourced: Map<Step, Sourced>
  /** Of Applications and the like that hold a value and have no source themselves. */
  patches: PatchStep[]
  holds: PatchStep[]
  /** A merge stands between now and the cluster, so nothing is written live before it. */
  awaitsMerge: boolean
  /** Whether the caller may take a live step. */
  may(step: WriteStep): boolean
}

type Pair = [Step, RecordStep]

/** A holder's values may be secrets of any shape, so only its numbers and switches are shown. */
function derive(step: PatchStep, isShown = false): Pair {
  const show = (value: unknown): unknown =>
    isShown || ['number', 'boolean', 'undefined'].includes(typeof value) ? value : HIDDEN
  const recorded = recordStep(step)
  const fields = recorded.fields
    .filter((field) => !isBookkeeping(field))
    .map(({ path, before, after }) => ({ path, before: show(before), after: show(after) }))
  return [step, { ...recorded, fields, derived: true }]
}

function isNote([step, { fields }]: Pair): boolean {
  return step.verb === 'patch' && fields.every(isBookkeeping)
}

/** Without the warnings that a reconciler will put these steps back. */
export function withoutClaims(warnings: Warning[], settled: Step[], all: Step[]): Warning[] {
  const names = (steps: Step[]): string[] => steps.filter(isWrite).map(({ object }) => ` manages ${nameOf(object)}. `)
  const open = names(all.filter((step) => !settled.includes(step)))
  const moot = names(settled).filter((name) => !open.includes(name))
  return warnings.filter(({ code, message }) =>
    RECONCILER_CODES.includes(code) ? !moot.some((name) => message.includes(name)) : !ROUTING_CODES.includes(code),
  )
}

export function layOut(
  { steps, recordSteps }: Prepared,
  { via, sourced, patches, holds, awaitsMerge, may }: Layout,
): Pick<Prepared, 'steps' | 'recordSteps' | 'warnings'> {
  const pairs = steps.map((step, index): Pair => [step, recordSteps[index]!])
  const warnings: Warning[] = []
  const finish = (all: Pair[]): ReturnType<typeof layOut> => ({
    steps: all.map(([step]) => step),
    recordSteps: all.map(([, recorded]) => recorded),
    warnings,
  })
  const ofHolders = patches.map((step) => derive(step))
  if (via === 'both') {
    const live = pairs.map(([step, recorded]): Pair => {
      const { source, sync, writer } = sourced.get(step) ?? {}
      return [step, { ...recorded, source, sync, writer: writer === 'helm' ? writer : undefined }]
    })
    return finish([...holds.map((step) => derive(step, true)), ...ofHolders, ...live])
  }

  const first = steps.findIndex((step) => sourced.has(step))
  const last = steps.findLastIndex((step) => sourced.has(step))
  const awaitsSync = [...sourced.values()].some(({ writer }) => writer === 'git')
  const [toSource, after]: [Pair[], Pair[]] = [[], []]
  for (const [index, [step, recorded]] of pairs.entries()) {
    const found = sourced.get(step)
    if (step.verb === 'wait' && index > first && index < last) {
      const message = `In the source these steps are one edit, so none waits for ${nameOf(step.until.object)}.`
      warnings.push(notice('one-sync', message))
    } else if (found) {
      const { rest, ...route } = found
      const left = rest?.verb === 'patch' && step.verb === 'patch' ? Object.keys(rest.edits) : []
      const own = recorded.fields.filter(({ path }) => !left.includes(path))
      const fields = own.every(isBookkeeping) ? recorded.fields : own
      toSource.push([step, { ...recorded, ...route, fields }])
      if (!rest) continue
      const derived = step.verb !== 'patch' || fields !== own || undefined
      const live = step.verb === 'create' ? { ...rest, unverifiable: true } : rest
      after.push([live, { ...recordStep(live), manifest: undefined, part: recorded.part, derived }])
    } else if (index > first) after.push([step, recorded])
  }
  // Whoever may only propose a change can still do so: Trimtab's own notes are not worth a refusal.
  const defer = (list: Pair[], later: RecordStep['later']): Pair[] =>
    list.flatMap(([step, recorded]): Pair[] => {
      if (!awaitsMerge || !isWrite(step) || !isNote([step, recorded]) || may(step))
        return [[step, { ...recorded, later }]]
      const message = `You may not write to ${nameOf(step.object)}, so Trimtab keeps no note on it, such as the counts for Start.`
      warnings.push(notice('no-notes', message))
      return []
    })
  return finish([
    ...defer(pairs.slice(0, first), awaitsMerge ? 'merge' : undefined),
    ...ofHolders,
    ...toSource,
    ...defer(after, awaitsSync ? 'sync' : undefined),
  ])
}
