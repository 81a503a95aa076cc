import type { ReactNode } from 'react'
import { FirstScreen, type PageProps, queryOf } from '@/app/(portal)/first-screen'
import { ChangesPage } from '@/components/changes/changes-page'
import { changesTopic } from '@/lib/core/live/page-topics'

export const metadata = { title: 'Changes' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  return (
    <FirstScreen takesAll query={query} topics={[changesTopic(query)]}>
      <ChangesPage />
    </FirstScreen>
  )
}
