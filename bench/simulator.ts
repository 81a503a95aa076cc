// npx tsx bench/simulator.ts: the computing behind one redraw of the preview, for a day of load at a 15 s sync.
import { cpus } from 'node:os'
import { stepPath } from '@/lib/core/autoscaling/chart-path'
import { outcomeOf } from '@/lib/core/autoscaling/compare'
import { type Load, recordedLoad, shapedLoad } from '@/lib/core/autoscaling/loads'
import { PRESETS, starterSpec } from '@/lib/core/autoscaling/presets'

const RUNS = 300
const current = { ...starterSpec(2), maxReplicas: 50 }
const frame = { x: (seconds: number) => seconds / 96, y: (pods: number) => 200 - 4 * pods }

const wave = shapedLoad('wave', 100, 3000)
const noisy = recordedLoad(
  Array.from({ length: 5760 }, (_, step) => ({
    seconds: step * 15,
    value: wave.at(step * 15)! * (1 + Math.sin(step ** 2) / 2),
  })),
)

function redraw(load: Load, run: number): number {
  const start = performance.now()
  const scenario = { metric: current.metrics![0]!, load, podCapacity: 100, startupSeconds: 30, syncPeriodSeconds: 15 }
  for (const spec of [current, { ...current, behavior: PRESETS[run % PRESETS.length]!.behavior }]) {
    const { moments } = outcomeOf(spec, scenario)
    stepPath(moments, ({ replicas }) => replicas, frame)
    if (spec === current) stepPath(moments, ({ seconds }) => (load.at(seconds) ?? 0) / 100, frame)
  }
  return performance.now() - start
}

console.log(
  `Two policies of 5,760 syncs each and their chart paths; ${RUNS} runs, Node ${process.version}, ${cpus()[0]?.model}`,
)
for (const [name, load] of Object.entries({ 'daily wave': wave, 'noisy recording': noisy })) {
  const before = process.cpuUsage()
  const times = Array.from({ length: RUNS }, (_, run) => redraw(load, run)).sort((a, b) => a - b)
  const [median, p95] = [0.5, 0.95].map((share) => times[Math.floor(RUNS * share)]!.toFixed(1))
  const { user, system } = process.cpuUsage(before)
  const cpu = ((user + system) / 1000 / RUNS).toFixed(1)
  console.log(`${name}: ${cpu} ms of CPU each; elapsed median ${median} ms, p95 ${p95} ms; a frame is 16.7 ms`)
}
