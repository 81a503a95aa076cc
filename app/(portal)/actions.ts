'use server'

import { z } from 'zod'
import { type ChangeRequest, noteSchema, reasonSchema } from '@/lib/core/features/requests/request'
import { type DialTurn, dialTurnSchema } from '@/lib/core/features/sandbox/dial-turn'
import { type Proposal, proposalSchema } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import { consentFields } from '@/lib/core/model/intent'
import type { Kind } from '@/lib/core/model/kinds'
import { parseInput, type Result } from '@/lib/core/model/problem'
import type { Consent } from '@/lib/core/model/review'
import { type Target, targetSchema } from '@/lib/core/model/target'
import { fieldSchema } from '@/lib/core/owners/declared/teaching'
import { type IntentInput, intentSchema } from '@/lib/core/registry'
import { runAction } from '@/lib/server/api/action'
import { engine } from '@/lib/server/engine'
import { forgetOwnerFile, saveOwnerFile } from '@/lib/server/teach'
import { turnDial } from '@/lib/server/turn-dial'
import { toSubject } from '@/lib/server/api/page-review'

// The layout binds `user` to each action: whom the tab shows as signed in.

export async function applyAction(
  user: string,
  cluster: string,
  proposal: Proposal,
  answer: Consent,
): Promise<Result<Change>> {
  return runAction({ user, cluster }, proposalSchema, proposal, (caller, given) =>
    engine().apply(caller, toSubject(given), parseInput(z.strictObject(consentFields), answer)),
  )
}

export async function requestAction(
  user: string,
  cluster: string,
  intent: IntentInput,
  reason: string,
): Promise<Result<ChangeRequest>> {
  const schema = z.object({ intent: intentSchema, reason: reasonSchema })
  return runAction({ user, cluster }, schema, { intent, reason }, (caller, given) =>
    engine().makeRequest(caller, given.intent, given.reason),
  )
}

export async function closeRequestAction(
  user: string,
  cluster: string,
  id: string,
  state: 'rejected' | 'withdrawn',
  note?: string,
): Promise<Result<ChangeRequest>> {
  const schema = z.object({ id: z.string(), state: z.enum(['rejected', 'withdrawn']), note: noteSchema })
  return runAction({ user, cluster }, schema, { id, state, note }, (caller, given) =>
    engine().closeRequest(caller, given.id, given.state, given.note),
  )
}

export async function saveOwnerAction(
  user: string,
  cluster: string,
  target: Target,
  field: string,
): Promise<Result<null>> {
  const schema = z.object({ target: targetSchema, field: fieldSchema })
  return runAction({ user, cluster }, schema, { target, field }, (caller, given) =>
    saveOwnerFile(caller, given.target, given.field).then(() => null),
  )
}

export async function forgetOwnerAction(user: string, cluster: string, kind: Kind): Promise<Result<null>> {
  const schema = z.object({ group: z.string().max(253), kind: z.string().max(63) })
  return runAction({ user, cluster }, schema, kind, (caller, given) => forgetOwnerFile(caller, given).then(() => null))
}

export async function turnDialAction(user: string, cluster: string, turn: DialTurn): Promise<Result<null>> {
  return runAction({ user, cluster }, dialTurnSchema, turn, (caller, given) => turnDial(caller, given).then(() => null))
}
