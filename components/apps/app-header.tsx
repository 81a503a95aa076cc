'use client'

import { Play, RotateCw, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { LogsLink } from '@/components/logs/logs-link'
import { TileGrouping } from '@/components/pods/pod-tiles'
import { FaultButton } from '@/components/sandbox/fault-button'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { PageTitle } from '@/components/ui/section'
import { useQuery } from '@/lib/client/use-query'
import type { ScalingView } from '@/lib/core/features/scaling/scaling-view'
import { findAppTab } from '@/lib/core/live/app-tabs'
import type { IntentInput } from '@/lib/core/registry'

export function AppHeader({ view, onIntent }: { view: ScalingView; onIntent(intent: IntentInput): void }): ReactNode {
  const { root: target, phase, managers, stopped, power, restart } = view
  const onOverview = findAppTab(target, useQuery().tab).id === 'overview'
  const whyOff = useWhyOff()
  const [restartOff, powerOff] = [whyOff(restart), whyOff(power)]
  const actions = (
    <>
      <FaultButton view={view} />
      <LogsLink of={target} />
      <Button
        icon={RotateCw}
        disabled={Boolean(restartOff)}
        title={restartOff}
        onClick={() => onIntent({ type: 'restart', target })}
      >
        Restart
      </Button>
      <Button
        icon={stopped ? Play : Square}
        variant={stopped ? 'primary' : 'plain'}
        disabled={Boolean(powerOff)}
        title={powerOff}
        onClick={() => onIntent({ type: stopped ? 'start' : 'stop', target })}
      >
        {stopped ? 'Start' : 'Stop'}
      </Button>
    </>
  )
  return (
    <div className="flex flex-col gap-2">
      <PageTitle actions={actions}>{target.name}</PageTitle>
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 gap-y-1 text-muted">
        {target.kind} in {target.namespace}
        {managers.map((manager) => (
          <Badge key={manager}>Managed by {manager}</Badge>
        ))}
        {stopped && <Badge>Stopped</Badge>}
        {phase && <Badge>{phase}</Badge>}
        {onOverview && (
          <span className="ml-auto flex items-center gap-2 text-xs">
            <span aria-hidden className="max-sm:hidden">
              Pod tiles
            </span>
            <TileGrouping />
          </span>
        )}
      </div>
      {[...new Set([restartOff, powerOff])].map(
        (why) =>
          why && (
            <p key={why} className="text-xs text-muted">
              {why}
            </p>
          ),
      )}
    </div>
  )
}
