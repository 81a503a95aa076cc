import { setTimeout as sleep } from 'node:timers/promises'
import { errorMessage } from '@/lib/core/model/problem'

export type Enqueue = (key: string) => void

const LONGEST_RETRY_MS = 30_000

/** Runs `work` once at a time for each key, again if asked meanwhile, and with a back-off after a failure. */
export function workQueue(signal: AbortSignal, work: (key: string) => Promise<void>): Enqueue {
  const running = new Set<string>()
  const wanted = new Set<string>()
  const failures = new Map<string, number>()

  async function drain(key: string): Promise<void> {
    running.add(key)
    // Lets the other changes of the same moment arrive first.
    await sleep(0)
    while (wanted.delete(key) && !signal.aborted) {
      try {
        await work(key)
        failures.delete(key)
      } catch (error) {
        if (signal.aborted) break
        console.error(`${key}: ${errorMessage(error)}`)
        const count = failures.get(key) ?? 0
        failures.set(key, count + 1)
        setTimeout(enqueue, Math.min(250 * 2 ** count, LONGEST_RETRY_MS), key)
      }
    }
    running.delete(key)
  }

  function enqueue(key: string): void {
    wanted.add(key)
    if (!running.has(key)) void drain(key)
  }
  return enqueue
}
