'use client'

import { type ReactNode, useState } from 'react'
import { AutoscalingSection } from '@/components/autoscaling/autoscaling-section'
import { ChangeTable } from '@/components/changes/change-table'
import { WaitingChanges } from '@/components/changes/waiting'
import { ReleaseSection } from '@/components/deploy/release-section'
import { Diagnosis } from '@/components/diagnosis/diagnosis'
import { EventsSection } from '@/components/events/events-section'
import { ExposureSection } from '@/components/exposure/exposure-section'
import { JobPage } from '@/components/jobs/job-page'
import { TeachSection } from '@/components/owners/teach-section'
import { LivePods } from '@/components/pods/live-pods'
import { RolloutCard } from '@/components/rollouts/rollout-card'
import { type Draft, ScalingSection } from '@/components/scaling/scaling-section'
import { AsleepNotice } from '@/components/schedules/wake'
import { SettingsSection } from '@/components/settings/settings-section'
import { Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useView } from '@/lib/client/use-topic'
import { appChangesTopic, podPlace } from '@/lib/core/live/page-topics'
import type { Target } from '@/lib/core/model/target'
import { isBatch, mayRollOut } from '@/lib/core/model/workload-kinds'
import { AppHeader } from './app-header'

function Loading({ name }: { name: string }): ReactNode {
  return (
    <div className="flex flex-col gap-6">
      <h1 className="h-14 text-xl leading-8 font-semibold tracking-tight">{name}</h1>
      <Skeleton className="h-40" />
      <Skeleton className="h-80" />
    </div>
  )
}

/** An app is one page: its components and their sliders, then all else about it. */
export function AppPage({ target }: { target: Target }): ReactNode {
  const { value: view, error } = useView('scaling', target)
  const [draft, setDraft] = useState<Draft>()
  if (error) return <ProblemState error={error} page />
  if (!view) return <Loading name={target.name} />
  const { root, components } = view
  if (isBatch(root)) return <JobPage app={view} />
  return (
    <div className="group/app flex flex-col gap-6 pb-10">
      <div className="flex flex-col gap-4">
        <AppHeader view={view} onIntent={(intent) => setDraft({ place: -1, intent })} />
        {mayRollOut(root) && <RolloutCard target={root} />}
        <Diagnosis app={root} />
        <AsleepNotice app={root} />
        <WaitingChanges app={root} />
        <ScalingSection view={view} draft={draft} onDraft={setDraft} />
        <TeachSection target={root} />
      </div>
      <Section id="pods" title="Pods">
        <LivePods place={podPlace(root, ...components.map(({ workload }) => workload))} />
      </Section>
      <ExposureSection target={target} />
      <AutoscalingSection target={root} />
      <ReleaseSection target={root} />
      <SettingsSection target={target} />
      <EventsSection app={root} />
      <Section id="history" title="History">
        <ChangeTable topic={appChangesTopic(root)} className="max-h-[274px]" />
      </Section>
    </div>
  )
}
