'use client'

import { type ReactNode, useMemo } from 'react'
import { Notice } from '@/components/ui/notice'
import { Segmented } from '@/components/ui/segmented'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { type Outcome, outcomeOf, type Scenario } from '@/lib/core/features/autoscaling/compare'
import { effectiveMetrics } from '@/lib/core/features/autoscaling/defaults'
import { type Shape, SHAPES } from '@/lib/core/features/autoscaling/loads'
import type { Spec } from '@/lib/core/features/autoscaling/spec'
import { errorMessage } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { Comparison } from './comparison'
import { CsvField } from './csv-field'
import { PreviewChart } from './preview-chart'
import { ScenarioFields } from './scenario-fields'
import { useScenario } from './use-scenario'
import { SourceNote } from '@/components/usage/source-note'
import { span } from '@/lib/core/features/autoscaling/words'

const LOADS = [
  ...Object.entries(SHAPES).map(([value, { title }]) => ({ value: value as Shape, label: title })),
  { value: 'csv' as const, label: 'CSV' },
]

function useOutcome(policy: Spec | number, scenario?: Scenario): { outcome?: Outcome; error?: string } {
  return useMemo(() => {
    try {
      return { outcome: scenario && outcomeOf(policy, scenario) }
    } catch (error) {
      return { error: errorMessage(error) }
    }
  }, [policy, scenario])
}

/** The same load under the policy in force, or the fixed count, and under the draft. */
export function Preview({
  view,
  current,
  proposed,
}: {
  view: AutoscalerView
  current: Spec | number
  proposed: Spec
}): ReactNode {
  const state = useScenario(proposed, view)
  const { choices, choose, scenario, past } = state
  const before = useOutcome(current, scenario).outcome
  const { outcome: after, error } = useOutcome(proposed, scenario)
  return (
    <div role="group" aria-label="Preview" className="flex min-w-0 flex-col gap-3 self-start @3xl:sticky @3xl:top-16">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h3 className="font-medium">What it would do</h3>
        <Segmented
          small
          label="Load"
          value={choices.shape}
          options={[{ value: 'past' as const, label: 'Last 7 days', off: past.off }, ...LOADS]}
          onChange={(shape) => choose({ shape })}
        />
      </div>
      {choices.shape === 'past' && past.load && past.source && (
        <p className="flex flex-wrap items-center gap-2 text-xs text-muted">
          This app’s own CPU over the last {span(past.load.durationSeconds)}. <SourceNote source={past.source} />
        </p>
      )}
      {choices.shape === 'csv' && <CsvField state={state} />}
      {state.unread.length > 0 && (
        <Notice tone="warn">
          There is no present reading of {listed(state.unread)}, so the preview takes it as 0.
        </Notice>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {scenario && before && after ? (
        <>
          <PreviewChart scenario={scenario} current={before} proposed={after} fixed={typeof current === 'number'} />
          <Comparison current={before} proposed={after} />
        </>
      ) : (
        <p className="grid h-96 place-items-center rounded-md bg-raised text-muted">
          The chart appears once the load is complete.
        </p>
      )}
      <ScenarioFields state={state} metrics={effectiveMetrics(proposed)} />
    </div>
  )
}
