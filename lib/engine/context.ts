import { dequal } from 'dequal'
import type { RequestRecord } from '@/lib/core/features/requests/request'
import type { ScheduleRecord, Sleeper } from '@/lib/core/features/schedules/schedule'
import type { SetRecord } from '@/lib/core/features/sets/saved-set'
import type { ChangeRecord } from '@/lib/core/model/change'
import { parseInput, Problem } from '@/lib/core/model/problem'
import { type Intent, intentSchema, redactIntent } from '@/lib/core/registry'
import type { Knowledge } from '@/lib/engine/readers/kube/read-facts'
import { Reconciler } from '@/lib/engine/reconciler/reconciler'
import type { Clock } from '@/lib/engine/runtime/loop'
import { Records } from '@/lib/engine/store/records'
import type { Sources, Writers } from '@/lib/engine/writers/writer'
import type { Person } from './people'
import type { Caller } from './caller'

/** Encrypts what a record must keep but not show. */
export interface Sealer {
  seal(text: string): Promise<string>
  /** Undefined if it was sealed with another key. */
  unseal(sealed: string): Promise<string | undefined>
}

/** What the engine's own modules share. Nothing outside lib/engine sees it. */
export interface EngineContext {
  changes: Records<ChangeRecord>
  requests: Records<RequestRecord>
  schedules: Records<ScheduleRecord>
  sleepers: Records<Sleeper>
  people: Records<Person>
  sets: Records<SetRecord>
  reconciler: Reconciler
  writers: Writers
  sources: Sources
  known(): Knowledge
  sealer: Sealer
  clock: Clock
  readOnly: boolean
  needsApproval(cluster: string): boolean
}

export const READ_ONLY = 'Trimtab was started with --read-only, so it changes nothing.'

export function checkWritable({ readOnly }: Pick<EngineContext, 'readOnly'>): void {
  if (readOnly) throw new Problem(403, 'read-only', READ_ONLY)
}

export function explainApproval({ cluster }: Caller): string {
  return `Every change to cluster "${cluster}" needs a second person's approval.`
}

/** For what would change a guarded cluster with no request. `next` says what to do instead. */
export function checkUnguarded(context: EngineContext, caller: Caller, next: string): void {
  if (context.needsApproval(caller.cluster))
    throw new Problem(403, 'needs-approval', `${explainApproval(caller)} ${next}`)
}

type WithIntent = Pick<ChangeRecord, 'intent' | 'sealedIntent'>

/** An intent as a record keeps it: for all to see, and whole under a seal if that differs. */
export async function sealIntent({ sealer }: EngineContext, intent: Intent): Promise<WithIntent> {
  const redacted = redactIntent(intent)
  return {
    intent: redacted,
    sealedIntent: dequal(redacted, intent) ? undefined : await sealer.seal(JSON.stringify(intent)),
  }
}

export async function openIntent({ sealer }: EngineContext, { intent, sealedIntent }: WithIntent): Promise<Intent> {
  const text = sealedIntent ? await sealer.unseal(sealedIntent) : JSON.stringify(intent)
  if (!text) throw new Problem(409, 'sealed', 'Its values were sealed with another key, so it must be made again.')
  return parseInput(intentSchema, JSON.parse(text))
}
