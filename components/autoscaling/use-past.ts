import { useMemo } from 'react'
import { useReply } from '@/lib/client/use-api'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { type Load, recordedLoad } from '@/lib/core/features/autoscaling/loads'
import { metricSource, metricTargetType } from '@/lib/core/features/autoscaling/metrics'
import type { Metric } from '@/lib/core/features/autoscaling/spec'
import { type RecordedCpu, type Source, sumValues } from '@/lib/core/features/usage/usage'
import { usagePath } from '@/lib/core/features/usage/usage-path'
import type { ObjectRef } from '@/lib/core/model/objects'

export interface Past {
  load?: Load
  source?: Source
  startupSeconds?: number
  /** Why there is no load. */
  off?: string
}

/** A workload's CPU over the last 7 days, in the metric's own unit. */
export function usePast(
  workload: ObjectRef,
  metric: Metric,
  containers: AutoscalerView['context']['containers'],
): Past {
  const { value, error } = useReply<RecordedCpu>(usagePath('/usage/load', workload))
  return useMemo(() => {
    if (!value || value.note) return { off: value?.note ?? error?.message ?? 'It is being read.' }
    const { name, container } = metricSource(metric)
    if (name !== 'cpu') return { off: 'Only a CPU metric can be replayed.' }
    const measured = containers.filter((one) => !container || one.name === container)
    const request = measured.reduce((sum, { requests }) => sum + (requests.cpu ?? NaN), 0)
    const unit = metricTargetType(metric) === 'Utilization' ? request / 100 : 1
    if (!unit) return { off: 'A percentage needs a CPU request on each container.' }
    const all = measured.map((one) => value.containers[one.name] ?? [])
    const cores = sumValues(all, { count: Math.max(0, ...all.map(({ length }) => length)) })
    const first = cores.findIndex((one) => one !== null)
    if (first < 0 || first > cores.length - 2) return { off: 'Prometheus has no history of this app.' }
    const points = cores.slice(first).map((one, index) => ({ seconds: index * value.step, value: one && one / unit }))
    return { load: recordedLoad(points), source: value.source, startupSeconds: value.startupSeconds }
  }, [containers, error, metric, value])
}
