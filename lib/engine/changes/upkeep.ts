import { compareText } from '@/lib/core/model/words'
import { portalCaller } from '@/lib/engine/readers/kube/context-caller'
import { sweepRequests } from '@/lib/engine/requests/records'
import { log } from '@/lib/engine/runtime/log'
import { singleton } from '@/lib/engine/runtime/singleton'
import { openStore } from '@/lib/engine/store/store'
import { revive } from './history'
import { loadChanges } from './journal'

const KEEP_DAYS = 365
const KEEP_CHANGES = 20_000
const SWEEP_MS = 10_000

/** Removes changes past their retention and, in team mode, takes up those of a replica that died. */
export async function sweepChanges(now = Date.now()): Promise<void> {
  const readable = (await loadChanges()).filter(({ value }) => value)
  const oldest = new Date(now - KEEP_DAYS * 86_400_000).toISOString()
  const portal = portalCaller()
  readable.sort((a, b) => compareText(b.value!.createdAt, a.value!.createdAt))
  for (const [index, opened] of readable.entries()) {
    if (index >= KEEP_CHANGES || opened.value!.createdAt < oldest) await openStore('changes').remove(opened.id)
    else if (portal && opened.value!.runner) await revive(portal, opened)
  }
}

export function startUpkeep(): void {
  const sweep = (): unknown =>
    Promise.all([sweepChanges(), sweepRequests()]).catch((error: unknown) => log.warn({ err: error }, 'upkeep'))
  singleton('changes.upkeep', () => setInterval(sweep, portalCaller() ? SWEEP_MS : 60 * SWEEP_MS).unref())
}
