import { z } from 'zod'
import { noteSchema, reasonSchema, requestSchema } from '@/lib/core/features/requests/request'
import { consentFields } from '@/lib/core/model/intent'
import { intentSchema } from '@/lib/core/registry'
import { engine } from '@/lib/server/engine'
import { changeOrReview, dryRunQuery, permittedReview } from './changes'
import { namespaceFilter, operation } from './operation'

export const postRequest = operation({
  method: 'POST',
  path: '/requests',
  summary: 'Ask someone who may make a change to make it',
  body: z.strictObject({ intent: intentSchema, reason: reasonSchema }),
  reply: requestSchema,
  handle: ({ caller, body }) => engine().makeRequest(caller, body.intent, body.reason),
})

export const getRequests = operation({
  method: 'GET',
  path: '/requests',
  summary: 'List requests: those that wait, then the newest',
  query: { namespace: namespaceFilter },
  reply: z.object({ requests: z.array(requestSchema), unreadable: z.array(z.string()) }),
  async handle({ caller, query: { namespace } }) {
    const { requests, faults } = await engine().listRequests(caller, { namespace })
    return { requests, unreadable: faults }
  },
})

export const postApproval = operation({
  method: 'POST',
  path: '/requests/{id}/approve',
  summary: 'Review a request afresh, or apply it as yourself',
  query: dryRunQuery,
  body: z.strictObject(consentFields),
  reply: changeOrReview,
  handle: ({ caller, query, body, id }) =>
    query.dryRun
      ? engine().review(caller, { approve: id }).then(permittedReview)
      : engine().apply(caller, { approve: id }, body),
})

export const postRejection = operation({
  method: 'POST',
  path: '/requests/{id}/reject',
  summary: 'Turn down a request that you could approve',
  body: z.strictObject({ reason: noteSchema }),
  reply: requestSchema,
  handle: ({ caller, body, id }) => engine().closeRequest(caller, id, 'rejected', body.reason),
})

export const postWithdrawal = operation({
  method: 'POST',
  path: '/requests/{id}/withdraw',
  summary: 'Take back a request of your own',
  reply: requestSchema,
  handle: ({ caller, id }) => engine().closeRequest(caller, id, 'withdrawn'),
})
