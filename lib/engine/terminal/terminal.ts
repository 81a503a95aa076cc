import type { WebSocket } from 'ws'
import { prepare } from '@/lib/core/features/changes/prepare'
import {
  explainNoTerminal,
  planTerminal,
  shellCommand,
  type TerminalRequest,
  terminalRights,
} from '@/lib/core/features/terminal/terminal'
import { CHANGE_FORMAT, type ChangeRecord } from '@/lib/core/model/change'
import type { Pod } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { reviewedFields } from '@/lib/engine/changes/apply'
import { reviewPlan } from '@/lib/engine/changes/review'
import { checkUnguarded, checkWritable, type EngineContext } from '@/lib/engine/context'
import { can } from '@/lib/engine/readers/kube/access'
import { log } from '@/lib/engine/runtime/log'
import { newRecordId } from '@/lib/engine/store/records'
import { exec } from './exec'

export interface Terminal {
  socket: WebSocket
  /** Ends it, and adds why to its record. */
  close(why: string): Promise<void>
}

export async function checkTerminalRights(caller: Caller, { namespace, pod }: TerminalRequest): Promise<void> {
  const answers = await Promise.all(terminalRights(namespace, pod).map((access) => can(caller, access)))
  if (answers.includes(false)) throw new Problem(403, 'forbidden', explainNoTerminal(namespace))
}

/** A terminal counts as a write. Nothing can be typed into it before it is on record. */
export async function openTerminal(
  context: EngineContext,
  caller: Caller,
  request: TerminalRequest,
): Promise<Terminal> {
  checkWritable(context)
  checkUnguarded(context, caller, 'Nobody can approve what is typed, so it has no terminal.')
  await checkTerminalRights(caller, request)
  const reviewed = await reviewPlan(context, caller, (facts) => prepare(facts, planTerminal(facts, request)))
  const socket = await exec(caller, request, shellCommand(request, reviewed.prepared.subject as Pod))
  const stamp = (): string => new Date(context.clock.now()).toISOString()
  const record: ChangeRecord = {
    format: CHANGE_FORMAT,
    id: newRecordId(),
    state: 'done',
    cluster: caller.cluster,
    user: caller.user,
    createdAt: stamp(),
    updatedAt: stamp(),
    plannedAt: context.clock.now(),
    intent: { type: 'terminal', ...request },
    ...reviewedFields(reviewed),
  }
  const version = await context.changes.save(record).catch((error: unknown) => {
    socket.terminate()
    throw error
  })
  return {
    socket,
    async close(why) {
      socket.removeAllListeners('message').close()
      socket.resume()
      await context.changes
        .save({ ...record, message: why, updatedAt: stamp() }, version)
        .catch((error: unknown) => log.warn({ err: error }, 'The end of a terminal was not recorded'))
    },
  }
}
