import { useMemo, useState } from 'react'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { type Scenario, usualCapacity } from '@/lib/core/features/autoscaling/compare'
import { CONTROLLER, effectiveMetrics } from '@/lib/core/features/autoscaling/defaults'
import { describeLoad, parseLoad, type ValueUnit } from '@/lib/core/features/autoscaling/load-csv'
import type { TimeUnit } from '@/lib/core/features/autoscaling/load-times'
import { recordedLoad, type Shape, shapedLoad } from '@/lib/core/features/autoscaling/loads'
import {
  formatValue,
  loadKey,
  metricLabel,
  metricSource,
  metricTargetType,
  metricTargetValue,
} from '@/lib/core/features/autoscaling/metrics'
import type { Metric, Spec } from '@/lib/core/features/autoscaling/spec'
import { errorMessage } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'
import { type Past, usePast } from './use-past'

export type Setting = 'quiet' | 'peak' | 'capacity' | 'startup' | 'sync'

export interface Choices {
  /** Default: the app's own past where there is one, or else a spike. */
  shape?: Shape | 'past' | 'csv'
  csv: string
  timeUnit?: TimeUnit
  valueUnit?: ValueUnit
  metricKey?: string
  typed: Partial<Record<Setting, string>>
}

export interface ScenarioState {
  choices: Choices & Required<Pick<Choices, 'shape'>>
  /** The app's own last days as a load, or why they cannot be one. */
  past: Past
  choose(changes: Partial<Choices>): void
  metric: Metric
  texts: Record<Setting, string>
  errors: Partial<Record<Setting | 'csv', string>>
  /** Absent while a setting is wrong or the CSV is missing. */
  scenario?: Scenario
  /** How the CSV was read. */
  reading?: string
  /** The labels of the other metrics that have no present reading. */
  unread: string[]
}

const RANGES: Record<Setting, [least: number, rule: string]> = {
  quiet: [0, 'Give a load, 0 or more.'],
  peak: [0, 'Give a load, 0 or more.'],
  capacity: [1e-9, 'Give a load above 0.'],
  startup: [0, 'Give seconds, 0 or more.'],
  sync: [1, 'Give seconds, 1 or more.'],
}

/** The metric with the target that it had when the editor first held it. */
function useFirstSeen(metric: Metric, opened: Spec): Metric {
  const [seen, setSeen] = useState(() => effectiveMetrics(opened))
  const known = seen.find((old) => loadKey(old) === loadKey(metric))
  if (!known) setSeen([...seen, metric])
  return known ?? metric
}

/** The load to try. It follows from each metric as it was first seen, so that an edit moves the pods and not the load. */
export function useScenario(proposed: Spec, view: AutoscalerView): ScenarioState {
  const [{ first, present, containers }] = useState({
    first: proposed,
    present: view.present,
    containers: view.context.containers,
  })
  const [choices, setChoices] = useState<Choices>({ csv: '', typed: {} })
  const { csv, timeUnit, valueUnit, metricKey, typed } = choices
  const metrics = effectiveMetrics(proposed)
  const chosen = metrics.find((metric) => loadKey(metric) === metricKey) ?? metrics[0]!
  const metric = useFirstSeen(chosen, first)

  const past = usePast(view.workload, metric, containers)
  const shape = (choices.shape !== 'past' && choices.shape) || (past.load ? 'past' : 'spike')

  const recorded = useMemo(() => {
    if (!csv.trim()) return {}
    const { name, container } = metricSource(metric)
    const measured = containers.filter((one) => !container || one.name === container)
    const request = measured.reduce((sum, { requests }) => sum + (requests[name ?? ''] ?? NaN), 0)
    const resource = name ? { name, isPercent: metricTargetType(metric) === 'Utilization', request } : undefined
    try {
      const points = parseLoad(csv, { time: timeUnit, value: name === 'cpu' ? valueUnit : undefined, resource })
      return { load: recordedLoad(points), reading: describeLoad(points, (value) => formatValue(metric, value)) }
    } catch (error) {
      return { error: errorMessage(error) }
    }
  }, [containers, csv, metric, timeUnit, valueUnit])

  const derived = useMemo(() => {
    const least = first.minReplicas || 1
    const target = metricTargetValue(metric)
    const quiet = present.totals[loadKey(metric)] ?? 0.8 * least * target
    const peak = Math.max(Math.round(0.8 * first.maxReplicas) * target, (least + 1) * target, 1.5 * quiet)
    const texts = {
      quiet: formatValue(metric, quiet),
      peak: formatValue(metric, peak),
      capacity: formatValue(metric, usualCapacity(metric)),
      startup: String(past.startupSeconds ?? 30),
      sync: String(CONTROLLER.syncSeconds),
      ...typed,
    }
    const value = (setting: Setting): number => parseQuantity(texts[setting].replace(/\s*[%s]\s*$/, '')) ?? NaN
    const wrong = (Object.keys(RANGES) as Setting[]).filter((setting) => !(value(setting) >= RANGES[setting][0]))
    const errors = { ...Object.fromEntries(wrong.map((setting) => [setting, RANGES[setting][1]])), csv: recorded.error }
    const load =
      shape === 'csv' ? recorded.load : shape === 'past' ? past.load : shapedLoad(shape, value('quiet'), value('peak'))
    const settings = {
      podCapacity: value('capacity'),
      startupSeconds: value('startup'),
      syncPeriodSeconds: value('sync'),
      present,
      cpuRequests: Object.fromEntries(containers.map(({ name, requests }) => [name, requests.cpu ?? 0])),
    }
    return { texts, errors, scenario: load && wrong.length === 0 ? { metric, load, ...settings } : undefined }
  }, [containers, first, metric, past, present, recorded, shape, typed])

  const unread = metrics.filter((other) => other !== chosen && !(loadKey(other) in present.totals)).map(metricLabel)
  return {
    choices: { ...choices, shape },
    past,
    choose: (changes) => setChoices({ ...choices, ...changes }),
    metric,
    reading: recorded.reading,
    unread,
    ...derived,
  }
}
