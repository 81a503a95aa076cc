'use client'

import dynamic from 'next/dynamic'
import { type ReactNode, useEffect } from 'react'
import { AutoscalingSection } from '@/components/autoscaling/autoscaling-section'
import { ChangeTable } from '@/components/changes/change-table'
import { ReleaseSection } from '@/components/deploy/release-section'
import { EventsSection } from '@/components/events/events-section'
import { ExposureSection } from '@/components/exposure/exposure-section'
import { SettingsSection } from '@/components/settings/settings-section'
import { TimelineSection } from '@/components/timeline/timeline-section'
import { Section } from '@/components/ui/section'
import { Skeleton } from '@/components/ui/states'
import { TabLinks } from '@/components/ui/tab-links'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { type AppTabId, findAppTab, listAppTabs } from '@/lib/core/live/app-tabs'
import { appChangesTopic } from '@/lib/core/live/page-topics'
import type { ObjectRef } from '@/lib/core/model/objects'
import { CompareSection } from '@/components/promotion/compare-section'

const YamlSection = dynamic(() => import('@/components/yaml/yaml-section').then((module) => module.YamlSection), {
  ssr: false,
  loading: () => <Skeleton className="h-96" />,
})

const UsageSection = dynamic(() => import('@/components/usage/usage-section').then((module) => module.UsageSection), {
  ssr: false,
  loading: () => <Skeleton className="h-96" />,
})

function HistorySection({ app }: { app: ObjectRef }): ReactNode {
  const topic = appChangesTopic(app)
  const empty = useTopic(topic).value?.total === 0
  return (
    <Section id="history" title="History" hint={empty && 'Nothing has been changed through Trimtab yet.'}>
      {!empty && <ChangeTable topic={topic} className="max-h-[70vh]" />}
    </Section>
  )
}

const PANELS: Record<Exclude<AppTabId, 'overview'>, (app: ObjectRef) => ReactNode> = {
  timeline: (app) => <TimelineSection namespace={app.namespace} app={app} />,
  usage: (app) => <UsageSection target={app} />,
  exposure: (app) => <ExposureSection target={app} />,
  autoscaling: (app) => <AutoscalingSection target={app} />,
  release: (app) => <ReleaseSection target={app} />,
  settings: (app) => <SettingsSection target={app} />,
  compare: (app) => <CompareSection app={app} />,
  yaml: (app) => <YamlSection app={app} />,
  events: (app) => <EventsSection app={app} />,
  history: (app) => <HistorySection app={app} />,
}

/** An address such as `#exposure` names a section, which is in the tab of that name. */
function followHash(): void {
  const tab = location.hash.slice(1)
  if (Object.hasOwn(PANELS, tab)) setQuery({ tab })
}

/** An app's tabs, and beneath them the chosen one. `children` is the overview. */
export function AppTabs({ app, children }: { app: ObjectRef; children: ReactNode }): ReactNode {
  const { id } = findAppTab(app, useQuery().tab)
  useEffect(() => {
    // The router hears of a new address only once its own effect has run, which is after this one.
    const timer = setTimeout(followHash)
    addEventListener('hashchange', followHash)
    return () => (clearTimeout(timer), removeEventListener('hashchange', followHash))
  }, [])
  return (
    <>
      <TabLinks label="Parts of this app" tabs={listAppTabs(app)} current={id} />
      {id === 'overview' ? children : PANELS[id](app)}
    </>
  )
}
