import type { ReactNode } from 'react'
import { AppsPage } from '@/components/apps/apps-page'
import { appsTopic } from '@/lib/core/live/page-topics'
import { FirstScreen, type PageProps, queryOf } from './first-screen'

export const metadata = { title: 'Apps' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  return (
    <FirstScreen query={query} topics={[appsTopic(query)]}>
      <AppsPage />
    </FirstScreen>
  )
}
