import { setTimeout as sleep } from 'node:timers/promises'
import { errorMessage, Problem } from '@/lib/core/model/problem'

const PATIENCE_MS = 180_000

/** Retries a step of the start until it resolves to something truthy. */
export async function until(what: string, signal: AbortSignal, step: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS
  let reason = ''
  while (Date.now() < deadline) {
    try {
      if (await step()) return
    } catch (error) {
      reason = `: ${errorMessage(error)}`
    }
    await sleep(150, undefined, { signal })
  }
  throw new Problem(503, 'sandbox-failed', `The sandbox gave up waiting for ${what}${reason}. Try again.`)
}
