'use client'

import type { ReactNode } from 'react'
import { Card, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useView } from '@/lib/client/use-topic'
import type { Target } from '@/lib/core/model/target'
import { AutoscalerCard } from './autoscaler-card'

export function AutoscalingSection({ target }: { target: Target }): ReactNode {
  const { value: view, error } = useView('autoscaling', target)
  const usable = view?.autoscalers.filter(({ spec, edit }) => spec || !edit.off) ?? []
  // Where nothing can be autoscaled, one card stays to say why.
  const shown = usable.length > 0 ? usable : (view?.autoscalers.slice(0, 1) ?? [])
  return (
    <Section
      title="Autoscaling"
      id="autoscaling"
      hint={view?.autoscalers.length === 0 && 'This app has nothing that an autoscaler could scale.'}
    >
      {error && (
        <Card>
          <ProblemState error={error} />
        </Card>
      )}
      {!view && !error && <Skeleton className="h-16" />}
      {shown.map((autoscaler) => (
        <AutoscalerCard
          key={`${autoscaler.target.kind}/${autoscaler.target.name}`}
          view={autoscaler}
          tolerance={view!.tolerance}
          named={view!.autoscalers.length > 1}
        />
      ))}
    </Section>
  )
}
