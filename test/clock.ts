import type { Clock } from '@/lib/engine/runtime/loop'

/** The real time plus an offset that only `advance` moves, so that hours pass at once and short waits still end. */
export function testClock(offset = 0) {
  const timers = new Set<{ time: number; run: () => void; timer?: NodeJS.Timeout }>()
  const now = () => Date.now() + offset
  function arm(entry) {
    clearTimeout(entry.timer)
    const left = Math.min(Math.max(0, entry.time - now()), 2 ** 30)
    entry.timer = setTimeout(() => (timers.delete(entry), entry.run()), left).unref()
  }
  const clock: Clock = {
    now,
    at(time, run) {
      const entry: any = { time, run }
      timers.add(entry)
      arm(entry)
      return () => void (timers.delete(entry), clearTimeout(entry.timer))
    },
  }
  function advance(ms: number) {
    offset += ms
    timers.forEach(arm)
  }
  return { ...clock, advance }
}
