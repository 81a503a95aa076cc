import { setTimeout as sleep } from 'node:timers/promises'
import { singleton } from './singleton'

const GRACE_MS = 5000

const state = singleton('shutdown', () => ({ closers: new Set<() => unknown>(), listening: false, closing: false }))

/** Runs `close` before the process exits; a promise that it returns is awaited briefly. Returns the way to cancel. */
export function onShutdown(close: () => void): () => void {
  state.closers.add(close)
  return () => state.closers.delete(close)
}

export async function shutDown(exitCode: number): Promise<void> {
  if (state.closing) return
  state.closing = true
  await Promise.race([Promise.allSettled([...state.closers].map(async (close) => close())), sleep(GRACE_MS)])
  process.exit(exitCode)
}

/** Node would otherwise wait for every open stream's reader to leave. */
export function shutDownOnSignals(): void {
  if (state.listening) return
  state.listening = true
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void shutDown(0))
}
