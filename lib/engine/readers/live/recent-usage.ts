import { LRUCache } from 'lru-cache'
import { isOwnPod, type Measured } from '@/lib/core/features/usage/measured'
import { noValues, type Usage } from '@/lib/core/features/usage/usage'
import { parseQuantity } from '@/lib/core/model/quantity'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { request } from '@/lib/engine/readers/kube/request'
import { singleton } from '@/lib/engine/runtime/singleton'

const STEP = 30
const KEPT_STEPS = (6 * 3600) / STEP
const MOST_NAMESPACES = 40

interface PodMetrics {
  metadata: { name: string }
  containers?: { usage?: Record<string, string> }[]
}

/** The pods whose names differ only in their last part, with the name of one. */
interface Group {
  pod: string
  cpu: number
  memory: number
  pods: number
}

interface Recording {
  /** By the number of the step since 1970. */
  samples: Map<number, Group[]>
  timer: NodeJS.Timeout
}

function recordings(): LRUCache<string, Recording> {
  return singleton(
    'recent-usage',
    () => new LRUCache<string, Recording>({ max: MOST_NAMESPACES, dispose: ({ timer }) => clearInterval(timer) }),
  )
}

/** A read that fails leaves a gap. */
async function takeSample(caller: Caller, namespace: string, samples: Recording['samples']): Promise<void> {
  const now = Math.floor(Date.now() / 1000 / STEP)
  if (samples.has(now)) return
  const path = `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`
  const reply = await request<{ items?: PodMetrics[] }>(caller, { path, timeoutMs: 5000 }).catch(() => undefined)
  const groups = new Map<string, Group>()
  for (const { metadata, containers = [] } of reply?.body.items ?? []) {
    const total = (name: string): number =>
      containers.reduce((sum, { usage }) => sum + (parseQuantity(usage?.[name]) ?? 0), 0)
    const stem = metadata.name.replace(/(?<=-)\d{1,4}$|.{5}$/, '')
    const { cpu = 0, memory = 0, pods = 0 } = groups.get(stem) ?? {}
    groups.set(stem, {
      pod: metadata.name,
      cpu: cpu + total('cpu'),
      memory: Math.max(memory, total('memory')),
      pods: pods + 1,
    })
  }
  if (groups.size > 0) samples.set(now, [...groups.values()])
  for (const step of samples.keys()) if (step <= now - KEPT_STEPS) samples.delete(step)
}

/** What metrics-server has said of a component since its namespace's usage was first asked for. It keeps no past itself. */
export async function readRecentUsage(
  caller: Caller,
  measured: Measured,
  range: number,
): Promise<Pick<Usage, 'start' | 'step' | 'cpu' | 'memory' | 'pods' | 'restarts'>> {
  const { namespace } = measured
  const watcher = watcherFor(caller)
  const key = `${watcher.key} ${namespace}`
  if (!recordings().has(key)) {
    const samples: Recording['samples'] = new Map()
    const timer = setInterval(() => void takeSample(watcher, namespace, samples), STEP * 500).unref()
    recordings().set(key, { samples, timer })
  }
  const { samples } = recordings().get(key)!
  await takeSample(caller, namespace, samples)
  const last = Math.floor(Date.now() / 1000 / STEP)
  const first = Math.max(Math.min(last, ...samples.keys()), last - Math.floor(range / STEP) + 1)
  const grid = { count: last - first + 1 }
  const series = { cpu: noValues(grid), memory: noValues(grid), pods: noValues(grid), restarts: noValues(grid) }
  const owned = new Map<string, boolean>()
  for (let index = 0; index < grid.count; index++) {
    for (const { pod, cpu, memory, pods } of samples.get(first + index) ?? []) {
      if (!owned.has(pod)) owned.set(pod, isOwnPod(measured, pod))
      if (!owned.get(pod)) continue
      series.cpu[index] = (series.cpu[index] ?? 0) + cpu
      series.memory[index] = Math.max(series.memory[index] ?? 0, memory)
      series.pods[index] = (series.pods[index] ?? 0) + pods
    }
  }
  return { start: first * STEP, step: STEP, ...series }
}
