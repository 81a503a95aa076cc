import { dequal } from 'dequal'
import { z } from 'zod'
import type { Facts } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { consent, type Edits, type Plan } from '@/lib/core/model/plan'
import { dotted, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { hasHidden, redact, redactField } from '@/lib/core/model/redact'
import { reviewStepSchema } from '@/lib/core/model/review'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { compareVariables, envListPath } from '@/lib/core/model/variables'
import { listed } from '@/lib/core/model/words'
import { type Env, readEnvAround } from './earlier-env'
import { type EditMemo, nameFields, planEdits } from './plan-edits'

export const MAX_FIELDS = 50

const fieldSchema = reviewStepSchema.shape.fields.element.extend({
  path: z
    .string()
    .max(1000)
    .regex(
      /^\/(metadata\/(labels|annotations)\/|(?!metadata|status|kind|apiVersion)\w)/,
      'This is no field that a person writes.',
    ),
})

const schema = z.strictObject({
  type: z.literal('revert'),
  target: targetSchema,
  fields: z
    .array(fieldSchema)
    .min(1)
    .max(MAX_FIELDS)
    .describe('As the timeline gives them. Each goes back to `before`.'),
  writtenAt: z.iso.datetime(),
  revision: z.int().optional().describe('The revision that the write replaced.'),
  autoscaler: z.enum(['pin', 'min']).optional().describe('For a count under an autoscaler, as in `scale`.'),
  ...consentFields,
})

export type Revert = z.infer<typeof schema>

/** Today's list with these variables as they were, and all others as they are. */
function restoreVariables(now: Env, before: Env, names: string[]): Env {
  const kept = now.flatMap((entry) =>
    names.includes(entry.name) ? (before.findLast(({ name }) => name === entry.name) ?? []) : entry,
  )
  // A variable may refer to those above it, so one that was removed goes back to its place.
  return before.reduce(
    (list, entry, index) =>
      names.includes(entry.name) && !list.some(({ name }) => name === entry.name)
        ? list.toSpliced(index, 0, entry)
        : list,
    kept,
  )
}

function restoreFields(
  facts: Facts,
  live: KubeObject,
  write: Omit<Revert, 'type'>,
): { edits: Edits; overwritten: string[] } {
  const edits: Edits = {}
  const overwritten: string[] = []
  for (const { path, before, after, variables } of write.fields) {
    const item = /^.*\/\d+(?=\/)/.exec(envListPath(path) ?? path)?.[0]
    if (item && valueAt(live, item) === undefined)
      throw new Problem(
        409,
        'changed-since',
        `${nameOf(live)} no longer has ${dotted(item)}, so there is nothing to put back.`,
      )
    if (variables && envListPath(path)) continue
    if (hasHidden(before))
      throw new Problem(
        409,
        'values-gone',
        `Trimtab did not store the old value of ${dotted(path)}, so it cannot put it back.`,
      )
    const now = valueAt(live, path)
    if (dequal(now, before ?? undefined)) continue
    edits[path] = before ?? undefined
    if (!dequal(redact(live.kind, now, path), after ?? undefined)) overwritten.push(dotted(path))
  }
  for (const { path, before, after, variables = [] } of readEnvAround(facts, live, write)) {
    const now = (edits[path] ?? valueAt(live, path) ?? []) as Env
    const differs = (other: Env, name: string): boolean => compareVariables(other, now).some((one) => one.name === name)
    const names = variables.map(({ name }) => name).filter((name) => differs(before, name))
    const restored = restoreVariables(now, before, names)
    if (names.length > 0) edits[path] = restored.length > 0 ? restored : undefined
    overwritten.push(...names.filter((name) => differs(after, name)))
  }
  return { edits, overwritten }
}

function planRevert(facts: Facts, write: Omit<Revert, 'type'>, restartAt?: string): Plan {
  const live = readTarget(facts, write.target)
  const { edits, overwritten } = restoreFields(facts, live, write)
  const planned = planEdits(facts, live, edits, { autoscaler: write.autoscaler, restartAt })
  const message = `${nameOf(live)} has been changed since, in ${listed(overwritten)}. This overwrites that.`
  return {
    ...planned,
    summary: `Revert ${nameFields(write.fields.map(({ path }) => path))} of ${nameOf(live)}.`,
    warnings: [...(overwritten.length > 0 ? [consent('changed-since', message)] : []), ...planned.warnings],
  }
}

export function undoByRevert(memo: unknown, facts: Facts): Plan {
  const { restart, ...write } = memo as EditMemo
  return planRevert(facts, write, restart ? new Date(facts.now).toISOString() : undefined)
}

export const revert = {
  schema,
  plan: (intent, facts) => planRevert(facts, intent),
  undo: undoByRevert,
  // Its kind is as the person typed it, so a Secret cannot be told by that.
  redact: (intent) => ({
    ...intent,
    fields: intent.fields.map((field) => ({ ...field, ...redactField('Secret', field) })),
  }),
} satisfies IntentDefinition<Revert>
