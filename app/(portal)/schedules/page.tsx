import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { SchedulesPage } from '@/components/schedules/schedules-page'
import { schedulesTopic } from '@/lib/core/live/page-topics'

export const metadata = { title: 'Schedules' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  return (
    <FirstScreen query={query} topics={[schedulesTopic(query)]}>
      <SchedulesPage />
    </FirstScreen>
  )
}
