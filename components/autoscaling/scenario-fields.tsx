'use client'

import type { ReactNode } from 'react'
import { Disclosure } from '@/components/ui/disclosure'
import { Field, Input } from '@/components/ui/fields'
import { loadKey, metricLabel, metricTargetType } from '@/lib/core/features/autoscaling/metrics'
import type { Metric } from '@/lib/core/features/autoscaling/spec'
import { Choice } from './draft-fields'
import type { ScenarioState, Setting } from './use-scenario'
import { SHAPES } from '@/lib/core/features/autoscaling/loads'

export function ScenarioFields({ state, metrics }: { state: ScenarioState; metrics: Metric[] }): ReactNode {
  const { choices, choose, metric, texts, errors } = state
  const isShaped = choices.shape in SHAPES
  const options = [...new Map(metrics.map((other) => [loadKey(other), metricLabel(other)]))]
  const field = (setting: Setting, label: string): ReactNode => (
    <Field label={label} error={errors[setting]}>
      {(wiring) => (
        <Input
          {...wiring}
          value={texts[setting]}
          onChange={({ target }) => choose({ typed: { ...choices.typed, [setting]: target.value } })}
        />
      )}
    </Field>
  )
  return (
    <Disclosure summary={`Load settings: pods start in ${texts.startup.replace(/\s*s$/, '')} s`}>
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-3">
        {field('startup', 'Pod start-up (s)')}
        {isShaped && field('quiet', 'Quiet load')}
        {isShaped && field('peak', 'Peak load')}
        {field('capacity', 'One pod carries')}
        {field('sync', 'Sync period (s)')}
        {options.length > 1 && (
          <Choice
            label="Load is on"
            value={loadKey(metric)}
            options={options}
            onChange={(metricKey) =>
              choose({
                metricKey,
                typed: Object.fromEntries(
                  Object.entries(choices.typed).filter(([setting]) => setting === 'startup' || setting === 'sync'),
                ),
              })
            }
          />
        )}
      </div>
      <p className="pt-2 text-xs text-muted">
        Load is {metricLabel(metric)} summed over all pods
        {metricTargetType(metric) === 'Utilization' && ': 400% fills four pods’ requests'}.
        {options.length > 1 &&
          ' The other metrics stay at their present readings: memory for each pod, the rest in total.'}
        {metricTargetType(metric) === 'Value' &&
          ' Here it does not fall as pods are added, so the count runs to a bound.'}
      </p>
    </Disclosure>
  )
}
