import { z } from 'zod'
import { changeMatcher } from '@/lib/core/live/change-filter'
import { changeSchema, publicChange } from '@/lib/core/model/change'
import { parseDuration } from '@/lib/core/model/duration'
import { consentFields, durationSchema, timeSchema } from '@/lib/core/model/intent'
import { type Review, reviewSchema } from '@/lib/core/model/review'
import { intentSchema } from '@/lib/core/registry'
import { checkPermitted, type Reviewed } from '@/lib/engine/changes/review'
import { engine } from '@/lib/server/engine'
import { flagSchema, namespaceFilter, operation } from './operation'

export const dryRunQuery = { dryRun: flagSchema.describe('Return the review alone, and write nothing.') }
const waitQuery = {
  wait: durationSchema
    .transform((text) => parseDuration(text)!)
    .refine((ms) => ms <= 3_600_000, 'Wait for at most 1h.')
    .optional()
    .describe('Answer once the change has ended, or after this long: 90s, 2m.'),
}
export const changeOrReview = z.union([changeSchema, reviewSchema])

export function permittedReview(reviewed: Reviewed): Review {
  checkPermitted(reviewed)
  return reviewed.review
}

export const postChange = operation({
  method: 'POST',
  path: '/changes',
  summary: 'Review or apply an intent',
  query: { ...dryRunQuery, ...waitQuery },
  body: intentSchema,
  reply: changeOrReview,
  async handle({ caller, query, body, request }) {
    if (query.dryRun) return permittedReview(await engine().review(caller, { intent: body }))
    const change = await engine().apply(caller, { intent: body })
    // The cluster has been changed, so the id must get through even if the history cannot be read.
    return query.wait
      ? engine()
          .awaitChange(caller, change.id, query.wait, request.signal)
          .catch(() => change)
      : change
  },
})

export const getChanges = operation({
  method: 'GET',
  path: '/changes',
  summary: 'List changes, newest first',
  query: { namespace: namespaceFilter },
  reply: z.object({ changes: z.array(changeSchema), unreadable: z.array(z.string()) }),
  async handle({ caller, query: { namespace } }) {
    const { changes, faults } = await engine().listChanges(
      caller,
      (change) => !namespace || changeMatcher({ namespace })(change),
    )
    return { changes: changes.map(publicChange), unreadable: faults }
  },
})

export const getOneChange = operation({
  method: 'GET',
  path: '/changes/{id}',
  summary: 'Read one change, with its present state',
  query: waitQuery,
  reply: changeSchema,
  async handle({ caller, id, query, request }) {
    const change = publicChange(await engine().getChange(caller, id))
    return query.wait ? engine().awaitChange(caller, id, query.wait, request.signal) : change
  },
})

export const postFinish = operation({
  method: 'POST',
  path: '/changes/{id}/finish',
  summary: 'Review or write what remains of an interrupted or failed change',
  query: dryRunQuery,
  body: z.strictObject(consentFields),
  reply: changeOrReview,
  handle: ({ caller, query, body, id }) =>
    query.dryRun
      ? engine().review(caller, { finish: id }).then(permittedReview)
      : engine().apply(caller, { finish: id }, body),
})

export const postCancel = operation({
  method: 'POST',
  path: '/changes/{id}/cancel',
  summary: 'Withdraw a change that waits, or drop its pending revert',
  reply: changeSchema,
  handle: ({ caller, id }) => engine().cancelChange(caller, id),
})

export const postReschedule = operation({
  method: 'POST',
  path: '/changes/{id}/reschedule',
  summary: 'Move a waiting change or its revert; a time that has passed means now',
  body: z.strictObject({ at: timeSchema.optional(), revertAt: timeSchema.optional() }),
  reply: changeSchema,
  handle: ({ caller, id, body }) => engine().rescheduleChange(caller, id, body),
})
