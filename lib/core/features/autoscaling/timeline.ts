import { z } from 'zod'
import { notice, warningSchema } from '@/lib/core/model/plan'
import { effectiveMetrics } from './defaults'
import { type Point, stepFunction } from './loads'
import { metricName, metricSource } from './metrics'
import { MAX_SYNCS, simulate } from './simulate'
import { hpaSpecSchema } from './spec'

export const timelineRequestSchema = z.strictObject({
  spec: hpaSpecSchema,
  initialReplicas: z.int32().min(0),
  syncPeriodSeconds: z.number().min(1).max(3600).default(15),
  durationSeconds: z.number().min(0),
  load: z
    .array(z.strictObject({ seconds: z.number().min(0), values: z.record(z.string(), z.number().min(0).nullable()) }))
    .max(MAX_SYNCS)
    .describe(
      'Each total holds until the next; null is a failed read. Keys are metric names, or CONTAINER/NAME. ' +
        "A Utilization total is in percent of one pod's request.",
    ),
  startupSeconds: z.number().min(0).max(3600).optional().describe('How long a new pod takes to become ready.'),
  cpuRequests: z
    .record(z.string(), z.number().positive())
    .optional()
    .describe("Each container's CPU request in cores, which decides how use is rounded."),
  everySync: z.boolean().optional().describe('List every sync, and not only those that change the count.'),
})

export const timelineSchema = z.object({
  timeline: z.array(z.object({ seconds: z.number(), replicas: z.number(), reason: z.string() })),
  warnings: z.array(warningSchema),
})

export function simulateTimeline(request: z.output<typeof timelineRequestSchema>): z.infer<typeof timelineSchema> {
  const load = request.load.toSorted((a, b) => a.seconds - b.seconds)
  const series = effectiveMetrics(request.spec).map((metric) => {
    const name = metricName(metric)
    const { container } = metricSource(metric)
    const keys = container ? [`${container}/${name}`, name] : [name]
    const points: Point[] = []
    for (const { seconds, values } of load) {
      const key = keys.find((candidate) => Object.hasOwn(values, candidate))
      if (key !== undefined) points.push({ seconds, value: values[key]! })
    }
    return { name, isEmpty: points.length === 0, at: stepFunction(points) }
  })
  const moments = simulate({ ...request, read: (index, seconds) => series[index]!.at(seconds) })
  return {
    timeline: moments
      .filter((moment, index) => request.everySync || moment.replicas !== moments[index - 1]?.replicas)
      .map(({ seconds, replicas, reason }) => ({ seconds, replicas, reason })),
    warnings: series
      .filter(({ isEmpty }) => isEmpty)
      .map(({ name }) => notice('no-load', `The load has no value for "${name}", so every read of it fails.`)),
  }
}
