import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { RequestsPage } from '@/components/requests/requests-page'
import { requestsTopic } from '@/lib/core/live/page-topics'

export const metadata = { title: 'Requests' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  return (
    <FirstScreen takesAll query={query} topics={[requestsTopic(query)]}>
      <RequestsPage />
    </FirstScreen>
  )
}
