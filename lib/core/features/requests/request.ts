import { z } from 'zod'
import type { Change } from '@/lib/core/model/change'
import { CHANGE_STATES } from '@/lib/core/model/progress'
import { refSchema } from '@/lib/core/model/review'

export const REQUEST_FORMAT = 1
export const REQUEST_DAYS = 7
/** Only earlier releases store `approving`. With no change recorded in this time, the request is open again. */
const APPROVAL_MS = 15_000

const REASON_RULE = 'Say why, in up to 1,000 characters, for whoever will approve it.'
export const reasonSchema = z.string(REASON_RULE).trim().min(1, REASON_RULE).max(1000, REASON_RULE)
export const noteSchema = z.string().trim().max(1000, 'A note is at most 1,000 characters.').optional()

const commonSchema = z.object({
  id: z.string(),
  state: z.enum(['pending', 'approving', 'approved', 'rejected', 'withdrawn', 'expired']),
  cluster: z.string(),
  namespace: z.string(),
  requestedBy: z.string(),
  reason: z.string(),
  summary: z.string().describe('The review’s sentence when it was requested.'),
  intent: z.looseObject({ type: z.string() }).describe('With secret values hidden.'),
  subject: refSchema,
  app: refSchema,
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
  decidedBy: z.string().optional(),
  decidedAt: z.iso.datetime().optional(),
  note: z.string().optional().describe('Why it was rejected.'),
  change: z.string().optional().describe('The change that its approval made.'),
})

/** A request as routes and pages show it to one caller. */
export const requestSchema = commonSchema.extend({
  mayDecide: z.boolean(),
  mayWithdraw: z.boolean(),
  outcome: z
    .object({ state: z.enum(CHANGE_STATES), message: z.string().optional() })
    .optional()
    .describe('Where its change stands.'),
})

const accessSchema = z.object({
  verb: z.enum(['get', 'list', 'watch', 'create', 'update', 'patch', 'delete']),
  kind: z.object({ group: z.string(), kind: z.string() }),
  namespace: z.string().optional(),
  name: z.string().optional(),
  subresource: z.string().optional(),
})

/** A request as it is stored. */
export const requestRecordSchema = commonSchema.extend({
  format: z.literal(REQUEST_FORMAT),
  /** The subject's, so that an approval cannot reach another object of the same name. A deploy has none yet. */
  uid: z.string().optional(),
  /** What the change took when it was requested. */
  needs: z.array(accessSchema).min(1),
  /** The whole intent, where it holds secrets, for as long as the request is open. */
  sealedIntent: z.string().optional(),
})

export type ChangeRequest = z.infer<typeof requestSchema>
export type RequestRecord = z.infer<typeof requestRecordSchema>

/** Always the same for one request, and the history takes an id only once. */
export function approvedChangeId({ id }: Pick<RequestRecord, 'id'>): string {
  return `${id}-r`
}

/** The record with what time and the history have done to it. A request whose change is recorded is approved. */
export function settleRequest(
  record: RequestRecord,
  now: number,
  change?: Pick<Change, 'id' | 'user' | 'createdAt'>,
): RequestRecord {
  if (record.state !== 'pending' && record.state !== 'approving') return record
  if (change) {
    return {
      ...record,
      state: 'approved',
      decidedBy: change.user,
      decidedAt: change.createdAt,
      change: change.id,
      sealedIntent: undefined,
    }
  }
  if (record.state === 'approving') {
    if (now - Date.parse(record.decidedAt ?? record.createdAt) < APPROVAL_MS) return record
    return settleRequest({ ...record, state: 'pending', decidedBy: undefined, decidedAt: undefined }, now)
  }
  return now >= Date.parse(record.expiresAt) ? { ...record, state: 'expired', sealedIntent: undefined } : record
}
