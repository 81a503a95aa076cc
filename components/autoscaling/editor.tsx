'use client'

import { Download, Upload } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Segmented } from '@/components/ui/segmented'
import type { AutoscalerView, AutoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { type Draft, readDraft } from '@/lib/core/features/autoscaling/draft'
import { mistakesIn } from '@/lib/core/features/autoscaling/mistakes'
import { starterSpec } from '@/lib/core/features/autoscaling/presets'
import { DIRECTIONS, hpaSpecSchema, type Spec, specSchema } from '@/lib/core/features/autoscaling/spec'
import { isSame } from '@/lib/core/features/autoscaling/spec-edits'
import { dotted } from '@/lib/core/model/pointer'
import { BehaviorFields } from './behavior-fields'
import { FormContext } from './draft-fields'
import { ExportDialog } from './export-dialog'
import { ImportDialog } from './import-dialog'
import { MetricFields } from './metric-fields'
import { Preview } from './preview'
import { Sentence } from './sentence'
import { type Typed, YamlPane } from './yaml-pane'

const PANES = [{ value: 'Simple' }, { value: 'Metrics' }, { value: 'Behavior' }, { value: 'YAML' }] as const
/** The errors that a pane shows at their own fields. */
const SHOWN_IN: Record<string, RegExp> = { Metrics: /^\/metrics\//, Behavior: /(WindowSeconds|tolerance)$/ }

interface Props {
  view: AutoscalerView
  tolerance: AutoscalingView['tolerance']
  reviewing: boolean
  /** Undefined takes the proposal back, because the draft has moved on. */
  onPropose(spec: Spec | undefined): void
  onCancel(): void
}

export function Editor({ view, tolerance, reviewing, onPropose, onCancel }: Props): ReactNode {
  const { keeper, context } = view
  const [opened, setOpened] = useState(view.spec)
  const [draft, storeDraft] = useState<Draft>(() => opened ?? starterSpec(view.replicas))
  const [pane, setPane] = useState<(typeof PANES)[number]['value']>('Simple')
  const [dialog, setDialog] = useState<'import' | 'export'>()
  const [lastTyped, setTyped] = useState<Typed>()
  const typed = lastTyped?.over === draft ? lastTyped : undefined
  const off = useWhyOff()(view.edit)
  const schema = keeper?.scalesToZero ? specSchema : hpaSpecSchema
  const { spec, errors } = useMemo(() => readDraft(draft, schema), [draft, schema])
  // While a field is half typed, the preview keeps the last policy that made sense.
  const [previewed, setPreviewed] = useState<Spec>(draft)
  if (spec && spec !== previewed) setPreviewed(spec)

  function setDraft(next: Draft): void {
    storeDraft(next)
    onPropose(undefined)
  }

  function reload(): void {
    setOpened(view.spec)
    setDraft(view.spec ?? starterSpec(view.replicas))
  }

  const unshown = Object.entries(errors).filter(([path]) => !SHOWN_IN[pane]?.test(path))
  const mistakes = spec && !reviewing ? mistakesIn(spec, context, { metricsFixed: Boolean(keeper?.fixed.metrics) }) : []
  return (
    <FormContext value={{ view, draft, errors, setDraft }}>
      <div className="grid gap-x-8 gap-y-6 border-t p-4 @3xl:grid-cols-[2fr_3fr]">
        <div className="flex min-w-0 flex-col gap-3">
          <Sentence />
          <div className="flex flex-wrap items-center gap-1 border-t pt-3">
            <Segmented small label="Show" value={pane} options={PANES} onChange={(next) => setPane(next)} />
            <div className="ml-auto flex">
              <Button small variant="quiet" icon={Upload} onClick={() => setDialog('import')}>
                Import
              </Button>
              <Button small variant="quiet" icon={Download} disabled={!spec} onClick={() => setDialog('export')}>
                Export
              </Button>
            </div>
          </div>
          {pane === 'Metrics' && <MetricFields />}
          {pane === 'Behavior' && keeper?.fixed.behavior && <Notice>{keeper.fixed.behavior}</Notice>}
          {pane === 'Behavior' &&
            !keeper?.fixed.behavior &&
            DIRECTIONS.map((direction) => (
              <BehaviorFields key={direction} direction={direction} tolerance={tolerance} />
            ))}
          {pane === 'YAML' ? (
            <YamlPane typed={typed} onTyped={setTyped} />
          ) : (
            typed?.error && <Notice tone="bad">YAML: {typed.error}</Notice>
          )}
          {unshown.map(([path, message]) => (
            <Notice key={path} tone="bad">
              {message} <span className="font-mono text-[11px] text-muted">{dotted(path)}</span>
            </Notice>
          ))}
          {mistakes.map(({ message }, index) => (
            <Notice key={index} tone="warn">
              {message}
            </Notice>
          ))}
          {!reviewing && !isSame(opened, view.spec) && (
            <Notice tone="warn">
              The autoscaler has changed since you began. Your version would replace it.{' '}
              <Button small onClick={reload}>
                Start again from it
              </Button>
            </Notice>
          )}
          {!reviewing && (
            <div className="flex gap-2">
              <Button
                variant="primary"
                title={off}
                disabled={!spec || Boolean(off || typed?.error)}
                onClick={() => onPropose(spec)}
              >
                Review
              </Button>
              <Button variant="quiet" onClick={onCancel}>
                Cancel
              </Button>
            </div>
          )}
        </div>
        <Preview view={view} current={opened ?? Math.max(view.replicas, 1)} proposed={previewed} />
      </div>
      {dialog === 'import' && (
        <ImportDialog workload={view.workload} onImport={setDraft} onClose={() => setDialog(undefined)} />
      )}
      {dialog === 'export' && spec && <ExportDialog view={view} spec={spec} onClose={() => setDialog(undefined)} />}
    </FormContext>
  )
}
