'use server'

import { z } from 'zod'
import type { Change } from '@/lib/core/changes/change'
import { type Proposal, proposalSchema } from '@/lib/core/changes/proposal'
import type { Consent, Review } from '@/lib/core/changes/review'
import { consentFields } from '@/lib/core/intents/definition'
import { intentSchema } from '@/lib/core/intents/intents'
import { parseInput, type Result } from '@/lib/core/problem'
import { type DialTurn, dialTurnSchema } from '@/lib/core/sandbox/dial-turn'
import { runAction } from '@/lib/server/api/action'
import { applyIntent } from '@/lib/server/changes/apply-intent'
import { finishChange, reviewFinish } from '@/lib/server/changes/finish'
import { reviewIntent } from '@/lib/server/changes/review-intent'
import { turnDial } from '@/lib/server/turn-dial'

export async function reviewAction(cluster: string, proposal: Proposal): Promise<Result<Review>> {
  return runAction(cluster, proposalSchema, proposal, async (caller, given) => {
    if ('finish' in given) return (await reviewFinish(caller, given.finish)).review
    return (await reviewIntent(caller, parseInput(intentSchema, given.intent))).review
  })
}

export async function applyAction(cluster: string, proposal: Proposal, answer: Consent): Promise<Result<Change>> {
  return runAction(cluster, proposalSchema, proposal, (caller, given) => {
    const consent = parseInput(z.strictObject(consentFields), answer)
    if ('finish' in given) return finishChange(caller, given.finish, consent)
    return applyIntent(caller, parseInput(intentSchema, { ...given.intent, ...consent }))
  })
}

export async function turnDialAction(cluster: string, turn: DialTurn): Promise<Result<null>> {
  return runAction(cluster, dialTurnSchema, turn, (caller, given) => turnDial(caller, given).then(() => null))
}
