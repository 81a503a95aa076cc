import { RESTARTED_AT } from '@/lib/core/model/fields'
import type { Warning } from '@/lib/core/model/plan'
import type { Prepared } from './prepare'

/** What a person agrees to, as text for the review's hash: which objects, which values, which warnings. Status is no part of it. */
export function agreedTerms({ subject, recordSteps }: Prepared, warnings: Warning[]): string {
  const steps = recordSteps.map(({ verb, object, uid, fields }) => ({
    verb,
    object,
    uid,
    // Controllers keep their notes in annotations, which go with a deleted object anyway.
    fields: fields.filter(({ path }) => path !== (verb === 'delete' ? '/metadata/annotations' : RESTARTED_AT)),
  }))
  const warned = new Set(warnings.map(({ code, message, needsConsent }) => (needsConsent ? code + message : code)))
  // It rests on a health check, which a busy metrics server fails now and then.
  warned.delete('no-metrics-api')
  return JSON.stringify([subject.metadata.uid, steps, [...warned].sort()])
}
