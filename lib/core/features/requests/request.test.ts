import { expect, test } from 'vitest'
import { intentSchema } from '@/lib/core/registry'
import stored from '@/test/formats/request-1.json'
import { requestRecordSchema, settleRequest } from './request'

const record = { ...requestRecordSchema.parse(stored), sealedIntent: 'sealed' }
const at = Date.parse

test('opens a request of format 1, whose intent is still valid', () => {
  expect(requestRecordSchema.parse(stored)).toEqual(stored)
  expect(intentSchema.parse(record.intent)).toMatchObject({ type: 'scale', replicas: 3 })
})

test('expires on time, and then holds no sealed values', () => {
  expect(settleRequest(record, at(record.expiresAt) - 1)).toBe(record)
  expect(settleRequest(record, at(record.expiresAt))).toMatchObject({ state: 'expired', sealedIntent: undefined })
  expect(settleRequest({ ...record, state: 'rejected' }, at(record.expiresAt)).state).toBe('rejected')
})

test('an approval whose process died is settled by the history', () => {
  const change = { id: `${record.id}-r`, user: 'oidc:developer', createdAt: '2026-03-02T10:00:01Z' }
  const held = {
    ...record,
    state: 'approving',
    decidedBy: 'oidc:developer',
    decidedAt: '2026-03-02T10:00:00Z',
  } as const
  expect(settleRequest(held, at('2026-03-02T10:00:10Z')).state).toBe('approving')
  expect(settleRequest(held, at('2026-03-02T10:00:20Z'))).toMatchObject({ state: 'pending', decidedBy: undefined })
  expect(settleRequest(held, at('2026-04-01T00:00:00Z')).state).toBe('expired')
  expect(settleRequest(held, at('2026-04-01T00:00:00Z'), change)).toMatchObject({
    state: 'approved',
    change: `${record.id}-r`,
  })
})
