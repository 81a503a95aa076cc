import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { AppPage } from '@/components/apps/app-page'
import type { ScalingView } from '@/lib/core/features/scaling/scaling-view'
import { findAppTab } from '@/lib/core/live/app-tabs'
import { podPlace, podsTopic, tilesTopic } from '@/lib/core/live/page-topics'
import type { Topic } from '@/lib/core/live/topics'
import { viewTopic } from '@/lib/core/live/wire'
import type { Target } from '@/lib/core/model/target'
import { isBatch, mayRollOut } from '@/lib/core/model/workload-kinds'

export async function generateMetadata({ params }: PageProps<Target>): Promise<Metadata> {
  return { title: (await params).name }
}

export default async function Page(props: PageProps<Target>): Promise<ReactNode> {
  const query = await queryOf(props)
  const { namespace, kind, name } = await props.params
  const target = { namespace, kind, name }

  function ofTheApp(first: unknown): Topic[] {
    const { root, components } = first as ScalingView
    const tab = findAppTab(root, query.tab)
    const header = isBatch(root) ? [viewTopic('jobs', root)] : []
    if (tab.id !== 'overview' || isBatch(root)) return [...header, ...(tab.topics?.(root) ?? [])]
    const workloads = components.map(({ workload }) => workload)
    return [
      podsTopic(query, podPlace(root, ...workloads)),
      ...workloads.map(tilesTopic),
      ...(mayRollOut(root) ? [viewTopic('rollout', root)] : []),
      viewTopic('diagnosis', root),
      viewTopic('teaching', root),
    ]
  }

  return (
    <FirstScreen query={query} topics={[viewTopic('scaling', target)]} then={ofTheApp}>
      <AppPage target={target} />
    </FirstScreen>
  )
}
