'use client'

import { Download, Pencil, Plus, Trash2 } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Card } from '@/components/ui/section'
import { Skeleton } from '@/components/ui/states'
import type { AutoscalerView, AutoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import type { Spec } from '@/lib/core/features/autoscaling/spec'
import { counted } from '@/lib/core/model/words'
import { Events } from './events'
import { ExplanationPanel } from './explanation-panel'
import { LoadDial } from './load-dial'

const Editor = dynamic(() => import('./editor').then((module) => module.Editor), {
  loading: () => <Skeleton className="m-4 h-96" />,
})
const LiveChart = dynamic(() => import('./live-chart').then((module) => module.LiveChart), {
  ssr: false,
  loading: () => <Skeleton className="h-56" />,
})
const ExportDialog = dynamic(() => import('./export-dialog').then((module) => module.ExportDialog), {
  loading: () => null,
})

interface Props {
  view: AutoscalerView
  tolerance: AutoscalingView['tolerance']
  /** The app has several, so each says whose it is. */
  named: boolean
}

export function AutoscalerCard({ view, tolerance, named }: Props): ReactNode {
  const { target, spec, summary, explanation, keeper } = view
  const [open, setOpen] = useState<'editor' | 'export'>()
  const [proposed, setProposed] = useState<Spec | null>()
  const whyOff = useWhyOff()
  const name = target.kind === view.workload.kind ? view.component : target.name
  const without = view.unknown
    ? 'Whether it is autoscaled is unknown'
    : `Fixed at ${counted(view.replicas, 'pod')}, whatever the load`
  const editing = open === 'editor'
  const [edit, icon] = spec ? (['Edit', Pencil] as const) : (['Add autoscaler', Plus] as const)
  const review = useRef<HTMLDivElement>(null)
  const reviewing = proposed !== undefined
  // The review opens beneath the editor, which may be off screen.
  useEffect(() => void (reviewing && review.current?.focus()), [reviewing])

  function show(next: typeof open): void {
    setOpen(next)
    setProposed(undefined)
  }

  return (
    <Card role="group" aria-label={`Autoscaler of ${name}`} className="@container">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
        <div className="flex min-w-48 flex-1 flex-col gap-0.5">
          <p className="flex items-center gap-2 font-medium wrap-anywhere">
            {named && <Badge>{name}</Badge>}
            {summary ? `Keeps ${summary}` : without}
          </p>
          {(spec || editing || whyOff(view.edit)) && <ControlNote control={view.edit} />}
        </div>
        {!editing && (
          <div className="flex gap-1.5">
            {spec && (
              <Button variant="quiet" icon={Download} onClick={() => show('export')}>
                Export
              </Button>
            )}
            {spec && !keeper && (
              <Button
                variant="quiet"
                icon={Trash2}
                aria-label="Remove autoscaler"
                disabled={Boolean(whyOff(view.remove))}
                onClick={() => setProposed(null)}
              />
            )}
            {/* Anyone may try a policy in the preview; only its review needs the right to write. */}
            <Button icon={icon} disabled={Boolean(view.edit.off)} onClick={() => show('editor')}>
              {edit}
            </Button>
          </div>
        )}
      </div>
      {keeper?.idle && <Notice className="mx-4 mb-3">{keeper.idle}</Notice>}
      {editing && (
        <Editor
          view={view}
          tolerance={tolerance}
          reviewing={reviewing}
          onPropose={setProposed}
          onCancel={() => show(undefined)}
        />
      )}
      <div ref={review} tabIndex={-1} className="scroll-mb-72 outline-none">
        <Review
          intent={proposed === undefined ? undefined : { type: 'autoscale', target, spec: proposed }}
          onClose={(applied) => show(applied ? undefined : open)}
          className="mx-4 mb-4"
        />
      </div>
      {explanation && (
        <div className="grid gap-x-8 gap-y-4 border-t p-4 @3xl:grid-cols-[2fr_3fr]">
          <div className="flex min-w-0 flex-col gap-4">
            <ExplanationPanel explanation={explanation} />
            <LoadDial view={view} />
            <Events events={view.events} />
          </div>
          <LiveChart replicas={view.replicas} ready={view.ready} readings={explanation.readings} />
        </div>
      )}
      {open === 'export' && spec && <ExportDialog view={view} spec={spec} onClose={() => show(undefined)} />}
    </Card>
  )
}
