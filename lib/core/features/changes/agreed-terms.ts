import { RESTART_AT, RESTARTED_AT } from '@/lib/core/model/fields'
import { nameOf } from '@/lib/core/model/objects'
import type { Warning } from '@/lib/core/model/plan'
import type { Prepared } from './prepare'

/** Such a side effect rests on a present reading, like the quota's room or the count under an autoscaler. */
function statesFigure(effect: string): boolean {
  return /\s\d/.test(effect)
}

/**
 * What a person agrees to, as text for the review's hash: the sentence, the owners, the values, the counts that
 * result, the side effects, the warnings, and whether it can be undone. Figures that move with status are left out.
 */
export function agreedTerms(prepared: Prepared, warnings: Warning[]): string {
  const { subject, summary, owners, recordSteps, expect, effects = [], undo } = prepared
  const steps = recordSteps.map(({ verb, object, uid, fields, source }) => ({
    verb,
    object,
    uid,
    // Other commits may move the lines.
    source: source && [source.repository, source.branch, source.files.map(({ diff }) => diff.replace(/^@@.*/gm, ''))],
    // Controllers keep their notes in annotations, which go with a deleted object anyway.
    fields: fields.filter(
      ({ path }) => !(verb === 'delete' ? ['/metadata/annotations'] : [RESTARTED_AT, RESTART_AT]).includes(path),
    ),
  }))
  const counts = expect.flatMap((check) => (check.type === 'rollout' ? [[nameOf(check.object), check.replicas]] : []))
  // A notice may quote the server or name the tightest limit of the moment, so only its code counts.
  const warned = new Set(warnings.map(({ code, message, needsConsent }) => (needsConsent ? code + message : code)))
  // It rests on a health check, which a busy metrics server fails now and then.
  warned.delete('no-metrics-api')
  const said = effects.filter((effect) => !statesFigure(effect))
  const terms = [subject.metadata.uid, summary, owners.map(nameOf), steps, counts, said.sort(), [...warned].sort()]
  return JSON.stringify([...terms, undo.by === 'nothing'])
}
