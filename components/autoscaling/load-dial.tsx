'use client'

import { FlaskConical } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { Notice } from '@/components/ui/notice'
import { useDials } from '@/lib/client/use-dials'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'

const SETTLE_MS = 200

/** In the sandbox: the work that the workload's pods share, so that the real controller has something to follow. */
export function LoadDial({ view }: { view: AutoscalerView }): ReactNode {
  const dials = useDials(view.workload)
  const [dragged, setDragged] = useState<number>()
  const turn = useEffectEvent((load: number) => {
    void dials?.turn({ load })
    setDragged(undefined)
  })
  useEffect(() => {
    const timer = dragged === undefined ? undefined : setTimeout(() => turn(dragged), SETTLE_MS)
    return () => clearTimeout(timer)
  }, [dragged])
  if (!dials) return null
  const load = dragged ?? dials.dials.load
  const most = Math.max(Math.min((view.spec?.maxReplicas ?? 0) * 100, 100_000), 1000, dials.dials.load ?? 0)
  return (
    <div className="flex flex-col gap-1 rounded-md border border-dashed border-edge px-3 py-2">
      <p className="flex items-center gap-1.5 text-xs text-muted">
        <FlaskConical aria-hidden className="size-3" /> Sandbox load
        <span className="ml-auto text-ink">{load === undefined ? 'Idle' : `${load}% of one pod’s CPU`}</span>
      </p>
      <input
        type="range"
        aria-label="Sandbox load"
        min={0}
        max={most}
        step={10}
        value={load ?? 0}
        onChange={({ target }) => setDragged(target.valueAsNumber)}
        className="h-6 w-full accent-accent"
      />
      {dials.error && <Notice tone="bad">{dials.error.message}</Notice>}
    </div>
  )
}
