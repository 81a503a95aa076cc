'use client'

import { type ReactNode, useState } from 'react'
import { WaitingChanges } from '@/components/changes/waiting'
import { Diagnosis } from '@/components/diagnosis/diagnosis'
import { JobPage } from '@/components/jobs/job-page'
import { TeachSection } from '@/components/owners/teach-section'
import { LivePods } from '@/components/pods/live-pods'
import { RolloutCard } from '@/components/rollouts/rollout-card'
import { type Draft, ScalingSection } from '@/components/scaling/scaling-section'
import { AsleepNotice } from '@/components/schedules/wake'
import { Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { setQuery } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import { podPlace } from '@/lib/core/live/page-topics'
import type { Target } from '@/lib/core/model/target'
import { isBatch, mayRollOut } from '@/lib/core/model/workload-kinds'
import type { IntentInput } from '@/lib/core/registry'
import { AppHeader } from './app-header'
import { AppTabs } from './app-tabs'

function Loading({ name }: { name: string }): ReactNode {
  return (
    <div className="flex flex-col gap-6">
      <h1 className="h-14 text-xl leading-8 font-semibold tracking-tight">{name}</h1>
      <Skeleton className="h-40" />
      <Skeleton className="h-80" />
    </div>
  )
}

/** An app opens on its pods and sliders. All else about it is a tab away. */
export function AppPage({ target }: { target: Target }): ReactNode {
  const { value: view, error } = useView('scaling', target)
  const [draft, setDraft] = useState<Draft>()
  if (error) return <ProblemState error={error} page />
  if (!view) return <Loading name={target.name} />
  const { root, components } = view
  if (isBatch(root)) return <JobPage app={view} />

  /** The header's buttons are on every tab, and their review is beside the pods. */
  function propose(intent: IntentInput): void {
    setQuery({ tab: undefined })
    setDraft({ place: -1, intent })
  }

  return (
    <div className="flex flex-col gap-4 pb-10">
      <AppHeader view={view} onIntent={propose} />
      <AppTabs app={root}>
        {mayRollOut(root) && <RolloutCard target={root} />}
        <Diagnosis app={root} />
        <AsleepNotice app={root} />
        <WaitingChanges app={root} />
        <ScalingSection view={view} draft={draft} onDraft={setDraft} />
        <TeachSection target={root} />
        <Section id="pods" title="Pods">
          <LivePods place={podPlace(root, ...components.map(({ workload }) => workload))} />
        </Section>
      </AppTabs>
    </div>
  )
}
