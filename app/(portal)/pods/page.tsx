import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { LivePods } from '@/components/pods/live-pods'
import { FullPage } from '@/components/shell/full-page'
import { PageTitle } from '@/components/ui/section'
import { podMapTopic, podsTopic } from '@/lib/core/live/page-topics'

export const metadata = { title: 'Pods' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  return (
    <FirstScreen takesAll query={query} topics={[query.view === 'map' ? podMapTopic(query) : podsTopic(query)]}>
      <FullPage>
        <PageTitle>Pods</PageTitle>
        <LivePods />
      </FullPage>
    </FirstScreen>
  )
}
