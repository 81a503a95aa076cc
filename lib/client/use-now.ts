import { useSyncExternalStore } from 'react'
import { liveStore } from './live-store'
import { usePortal } from './portal'

const listeners = new Set<() => void>()
let timer: ReturnType<typeof setInterval> | undefined
let tick = Date.now()

/** One timer for the whole page, so that all ages move together. */
function startTicking(): void {
  const advance = (): void => {
    tick = Date.now() + liveStore().skew
    listeners.forEach((listener) => listener())
  }
  timer = setInterval(advance, 1000)
  advance()
}

function subscribe(listener: () => void): () => void {
  if (listeners.add(listener).size === 1) startTicking()
  return () => listeners.delete(listener) && listeners.size === 0 && clearInterval(timer)
}

/** The server's time, moving once a second. */
export function useNow(): number {
  const { renderedAt } = usePortal()
  return useSyncExternalStore(
    subscribe,
    () => tick,
    () => renderedAt,
  )
}
