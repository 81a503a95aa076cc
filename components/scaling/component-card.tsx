'use client'

import clsx from 'clsx'
import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { LogsLink } from '@/components/logs/logs-link'
import { PodTiles } from '@/components/pods/pod-tiles'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Card } from '@/components/ui/section'
import { useTopic } from '@/lib/client/use-topic'
import type { ComponentView } from '@/lib/core/features/scaling/scaling-view'
import { tilesTopic } from '@/lib/core/live/page-topics'
import { capitalised } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'

interface Props {
  component: ComponentView
  proposed?: number
  order: number
  onIntent(intent: IntentInput): void
  /** Its slider. */
  children: ReactNode
}

export function ComponentCard({ component, proposed, order, onIntent, children }: Props): ReactNode {
  const { name, workload, desired, ready, slider, restart } = component
  const pods = useTopic(tilesTopic(workload)).value
  const whyOff = useWhyOff()
  const title = slider.component ? capitalised(name) : 'Replicas'
  return (
    <Card role="group" aria-label={title} className="flex flex-col gap-3 p-4" style={{ order }}>
      <div className="flex min-h-6 flex-wrap items-center gap-x-2 gap-y-1">
        <h2 className="font-semibold">{title}</h2>
        <span
          className={clsx('whitespace-nowrap', ready < desired ? 'text-warn' : 'text-muted')}
        >{`${ready}/${desired} ready`}</span>
        <span className="ml-auto flex items-center gap-1">
          {slider.source && (
            <Badge tone={slider.source === 'overridden' ? 'accent' : 'neutral'}>{capitalised(slider.source)}</Badge>
          )}
          {slider.source === 'overridden' && !whyOff(slider) && (
            <Button
              small
              variant="quiet"
              aria-label={`Clear the ${name} override`}
              onClick={() => onIntent({ type: 'scale', target: slider.target, component: name, inherit: true })}
            >
              Clear
            </Button>
          )}
          {slider.component && <LogsLink small variant="quiet" of={workload} label={`Logs of ${name}`} />}
          {slider.component && !whyOff(restart) && (
            <Button
              small
              variant="quiet"
              icon={RotateCw}
              aria-label={`Restart ${name}`}
              onClick={() => onIntent({ type: 'restart', target: workload })}
            />
          )}
        </span>
      </div>
      <PodTiles pods={pods} proposed={proposed} />
      {children}
    </Card>
  )
}
