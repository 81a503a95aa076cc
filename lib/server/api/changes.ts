import { z } from 'zod'
import { changeSchema, publicChange } from '@/lib/core/model/change'
import { consentFields } from '@/lib/core/model/intent'
import { type Review, reviewSchema } from '@/lib/core/model/review'
import { intentSchema } from '@/lib/core/registry'
import { checkPermitted, type Reviewed } from '@/lib/engine/changes/review'
import { engine } from '@/lib/server/engine'
import { flagSchema, namespaceFilter, operation } from './operation'

export const dryRunQuery = { dryRun: flagSchema.describe('Return the review alone, and write nothing.') }
export const changeOrReview = z.union([changeSchema, reviewSchema])

export function permittedReview(reviewed: Reviewed): Review {
  checkPermitted(reviewed)
  return reviewed.review
}

export const postChange = operation({
  method: 'POST',
  path: '/changes',
  summary: 'Review or apply an intent',
  query: dryRunQuery,
  body: intentSchema,
  reply: changeOrReview,
  handle: ({ caller, query, body }) =>
    query.dryRun
      ? engine().review(caller, { intent: body }).then(permittedReview)
      : engine().apply(caller, { intent: body }),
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
      (change) => !namespace || change.namespace === namespace,
    )
    return { changes: changes.map(publicChange), unreadable: faults }
  },
})

export const getOneChange = operation({
  method: 'GET',
  path: '/changes/{id}',
  summary: 'Read one change, with its present state',
  reply: changeSchema,
  handle: ({ caller, id }) => engine().getChange(caller, id).then(publicChange),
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
