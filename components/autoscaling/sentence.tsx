'use client'

import { Fragment, type ReactNode } from 'react'
import { Segmented } from '@/components/ui/segmented'
import { metricLabel, metricTargetType } from '@/lib/core/features/autoscaling/metrics'
import { matchPreset, PRESETS } from '@/lib/core/features/autoscaling/presets'
import { SOURCES, TARGET_FIELDS } from '@/lib/core/features/autoscaling/spec'
import { BoundsTrack } from './bounds-track'
import { DraftInput, useForm } from './draft-fields'

const BLANK = 'px-1! text-center font-medium'

/** The whole of a simple policy: "Keep 2 to 10 pods at 70% CPU", and a pace. */
export function Sentence(): ReactNode {
  const { view, draft, set } = useForm()
  const fixed = view.keeper?.fixed ?? {}
  const preset = matchPreset(draft)
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-1.5 text-[15px]">
        Keep{' '}
        <DraftInput
          autoFocus
          path="/minReplicas"
          kind="number"
          aria-label="Minimum"
          placeholder="1"
          className={`w-12 ${BLANK}`}
        />
        to <DraftInput path="/maxReplicas" kind="number" aria-label="Maximum" className={`w-12 ${BLANK}`} /> pods
        {draft.metrics?.map((metric, index) => {
          const type = metricTargetType(metric)
          const percent = type === 'Utilization'
          const label = metricLabel(metric) || 'a metric'
          return (
            <Fragment key={index}>
              <span>{index === 0 ? 'at' : 'and'}</span>
              <span className="flex min-w-0 items-center gap-1 wrap-anywhere">
                <DraftInput
                  path={`/metrics/${index}/${SOURCES[metric.type].key}/target/${TARGET_FIELDS[type]}`}
                  kind={percent ? 'number' : 'text'}
                  aria-label={`Target for ${label}`}
                  disabled={Boolean(fixed.metrics)}
                  className={`shrink-0 ${percent ? 'w-12' : 'w-20'} ${BLANK}`}
                />
                {percent && '% '}
                {label}
                {type === 'AverageValue' && ' per pod'}
              </span>
            </Fragment>
          )
        })}
      </div>
      <BoundsTrack />
      {!fixed.behavior && (
        <div className="flex flex-col gap-1.5">
          <Segmented
            label="Pace"
            value={preset?.title}
            options={PRESETS.map(({ title }) => ({ value: title }))}
            onChange={(chosen) => set('/behavior', PRESETS.find(({ title }) => title === chosen)!.behavior)}
          />
          <p className="text-xs text-muted">
            {preset?.about ?? 'This policy has a pace of its own. A preset would replace it.'}
          </p>
        </div>
      )}
    </div>
  )
}
