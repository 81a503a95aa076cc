'use client'

import type { ReactNode } from 'react'
import { Disclosure } from '@/components/ui/disclosure'
import { Field, Input } from '@/components/ui/fields'
import { loadKeyOf } from '@/lib/core/autoscaling/compare'
import { labelOf, targetTypeOf } from '@/lib/core/autoscaling/metrics'
import type { Metric } from '@/lib/core/autoscaling/spec'
import { Choice } from './draft-fields'
import type { ScenarioState, Setting } from './use-scenario'

export function ScenarioFields({ state, metrics }: { state: ScenarioState; metrics: Metric[] }): ReactNode {
  const { choices, choose, metric, texts, errors } = state
  const options = [...new Map(metrics.map((other) => [loadKeyOf(other), labelOf(other)]))]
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
        {choices.shape !== 'csv' && field('quiet', 'Quiet load')}
        {choices.shape !== 'csv' && field('peak', 'Peak load')}
        {field('capacity', 'One pod carries')}
        {field('sync', 'Sync period (s)')}
        {options.length > 1 && (
          <Choice
            label="Load is on"
            value={loadKeyOf(metric)}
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
        Load is {labelOf(metric)} summed over all pods
        {targetTypeOf(metric) === 'Utilization' && ': 400% fills four pods’ requests'}.
        {options.length > 1 && ' The other metrics stay quiet.'}
        {targetTypeOf(metric) === 'Value' && ' Here it does not fall as pods are added, so the count runs to a bound.'}
      </p>
    </Disclosure>
  )
}
