import { forecastQuota, withoutQuotaForecast } from '@/lib/core/features/scaling/forecast'
import type { ChangeRecord, Part } from '@/lib/core/model/change'
import type { Facts } from '@/lib/core/model/facts'
import { isWrite, writtenPath } from '@/lib/core/model/fields'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { joinRedirects, notice } from '@/lib/core/model/plan'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { hasWritten } from '@/lib/core/model/progress'
import { distinctWarnings, type Prepared } from './prepare'

/** One intent of a set, prepared as it would be by itself. */
export interface PreparedPart extends Prepared {
  type: string
}

export interface PreparedSet extends Prepared {
  parts: Part[]
  apps: ObjectRef[]
}

/** Each part is planned against the cluster as it is now, so two that write the same thing cannot both be right. */
function refuseOverlap(parts: PreparedPart[]): void {
  const written = new Map<string, { index: number; path: string }[]>()
  for (const [index, { steps, summary }] of parts.entries()) {
    for (const step of steps.filter(isWrite)) {
      const key = `${step.object.metadata.namespace} ${nameOf(step.object)}`
      const paths =
        step.verb === 'patch' ? Object.keys(step.edits).map((path) => `${writtenPath(step.object, path)}/`) : ['']
      const others = written.get(key) ?? []
      const clash = others.find(
        (other) =>
          other.index !== index && paths.some((path) => path.startsWith(other.path) || other.path.startsWith(path)),
      )
      if (clash) {
        const message = `"${parts[clash.index]!.summary}" and "${summary}" both write the same part of ${nameOf(step.object)}. Keep one, or make them one intent.`
        throw new Problem(409, 'set-overlaps', message, { field: `intents.${index}` })
      }
      written.set(key, [...others, ...paths.map((path) => ({ index, path }))])
    }
  }
}

/** Plans one part, so that a refusal says which. */
export function asPart(index: number, type: string, plan: () => Prepared): PreparedPart {
  try {
    return { ...plan(), type }
  } catch (error) {
    if (!isProblem(error)) throw error
    const field = ['intents', index, error.field].filter((key) => key !== undefined).join('.')
    throw new Problem(error.status, error.code, `Number ${index + 1} of the set: ${error.message}`, { field })
  }
}

/** Several prepared plans as one, with one quota forecast. A hole stands for a part that has nothing left to do. */
export function combine(facts: Facts, summary: string, slots: (PreparedPart | undefined)[]): PreparedSet {
  const parts = slots.filter((part) => part !== undefined)
  refuseOverlap(parts)
  const writing = parts.filter(({ steps }) => steps.length > 0)
  const expect = writing.flatMap((part) => part.expect)
  const lasting = writing.flatMap(({ undo, summary: what }) => (undo.by === 'nothing' ? `${what} ${undo.why}` : []))
  const undoable = lasting.length < writing.length || writing.length === 0
  const joined = joinRedirects(
    { effects: parts.map((part) => (part.steps.length > 0 ? part.summary : `So already: ${part.summary}`)) },
    ...writing.map((part) => withoutQuotaForecast(facts, part)),
    forecastQuota(facts, expect),
    {
      warnings: undoable
        ? lasting.map((why) => notice('partly-undoable', `Undo will leave this as it is: ${why}`))
        : [],
    },
  )
  const { subject, app } = writing[0] ?? parts[0]!
  return {
    ...joined,
    summary,
    subject,
    app,
    apps: [...new Map(parts.map((part) => [JSON.stringify(part.app), part.app])).values()],
    owners: [],
    warnings: distinctWarnings(joined.warnings),
    effects: [...new Set(joined.effects)],
    trials: writing.flatMap(({ trials = [] }) => trials),
    undo: undoable ? { by: 'inverse' } : { by: 'nothing', why: lasting.join(' ') },
    recordSteps: slots.flatMap((slot, part) => slot?.recordSteps.map((step) => ({ ...step, part })) ?? []),
    parts: parts.map((part) => ({
      intent: { type: part.type },
      summary: part.summary,
      subject: refOf(part.subject),
      warnings: part.warnings.filter(({ needsConsent }) => needsConsent),
      expect: part.expect,
      undo: part.undo,
    })),
  }
}

/** Each part that was written and can be undone, as a change of its own, the last first. */
export function undoableParts(set: ChangeRecord): ChangeRecord[] {
  const parts = (set.parts ?? []).map((part, index) => ({
    ...set,
    ...part,
    parts: undefined,
    steps: set.steps.filter((step) => step.part === index),
  }))
  return parts.filter((part) => part.undo.by !== 'nothing' && hasWritten(part)).reverse()
}
