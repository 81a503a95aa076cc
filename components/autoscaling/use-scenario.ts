import { useMemo, useState } from 'react'
import { loadKey, type Scenario, usualCapacity } from '@/lib/core/features/autoscaling/compare'
import { CONTROLLER, effectiveMetrics } from '@/lib/core/features/autoscaling/defaults'
import { parseLoad } from '@/lib/core/features/autoscaling/load-csv'
import { recordedLoad, type Shape, shapedLoad } from '@/lib/core/features/autoscaling/loads'
import { formatValue, metricTargetValue } from '@/lib/core/features/autoscaling/metrics'
import type { Metric, Spec } from '@/lib/core/features/autoscaling/spec'
import { errorMessage } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'

export type Setting = 'quiet' | 'peak' | 'capacity' | 'startup' | 'sync'

export interface Choices {
  shape: Shape | 'csv'
  csv: string
  metricKey?: string
  typed: Partial<Record<Setting, string>>
}

export interface ScenarioState {
  choices: Choices
  choose(changes: Partial<Choices>): void
  metric: Metric
  texts: Record<Setting, string>
  errors: Partial<Record<Setting | 'csv', string>>
  /** Absent while a setting is wrong or the CSV is missing. */
  scenario?: Scenario
}

const RANGES: Record<Setting, [least: number, rule: string]> = {
  quiet: [0, 'Give a load, 0 or more.'],
  peak: [0, 'Give a load, 0 or more.'],
  capacity: [1e-9, 'Give a load above 0.'],
  startup: [0, 'Give seconds, 0 or more.'],
  sync: [1, 'Give seconds, 1 or more.'],
}

/** The load to try. Its defaults come from the policy as it was opened, so that an edit moves the pods and not the load. */
export function useScenario(proposed: Spec): ScenarioState {
  const [first] = useState(proposed)
  const [choices, setChoices] = useState<Choices>({ shape: 'spike', csv: '', typed: {} })
  const { shape, csv, metricKey, typed } = choices
  const metrics = effectiveMetrics(proposed)
  const chosen = metrics.find((metric) => loadKey(metric) === metricKey) ?? metrics[0]!
  const metric = effectiveMetrics(first).find((old) => loadKey(old) === loadKey(chosen)) ?? chosen

  const recorded = useMemo(() => {
    try {
      return { load: csv.trim() ? recordedLoad(parseLoad(csv)) : undefined }
    } catch (error) {
      return { error: errorMessage(error) }
    }
  }, [csv])

  const derived = useMemo(() => {
    const worth = (pods: number): string => formatValue(metric, pods * metricTargetValue(metric))
    const least = first.minReplicas || 1
    const texts = {
      quiet: worth(0.8 * least),
      peak: worth(Math.max(Math.round(0.8 * first.maxReplicas), least + 1)),
      capacity: formatValue(metric, usualCapacity(metric)),
      startup: '30',
      sync: String(CONTROLLER.syncSeconds),
      ...typed,
    }
    const value = (setting: Setting): number => parseQuantity(texts[setting].replace(/\s*[%s]\s*$/, '')) ?? NaN
    const wrong = (Object.keys(RANGES) as Setting[]).filter((setting) => !(value(setting) >= RANGES[setting][0]))
    const errors = { ...Object.fromEntries(wrong.map((setting) => [setting, RANGES[setting][1]])), csv: recorded.error }
    const load = shape === 'csv' ? recorded.load : shapedLoad(shape, value('quiet'), value('peak'))
    const settings = {
      podCapacity: value('capacity'),
      startupSeconds: value('startup'),
      syncPeriodSeconds: value('sync'),
    }
    return { texts, errors, scenario: load && wrong.length === 0 ? { metric, load, ...settings } : undefined }
  }, [first, metric, recorded, shape, typed])

  return { choices, choose: (changes) => setChoices({ ...choices, ...changes }), metric, ...derived }
}
