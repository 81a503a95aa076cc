import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { AppsPage } from '@/components/apps/apps-page'
import { ThingsToTry } from '@/components/sandbox/things-to-try'
import { cookieFor } from '@/components/shell/preferences'
import { appsTopic, failingTopic, waitingTopics } from '@/lib/core/live/page-topics'
import { settings } from '@/lib/engine/runtime/settings'
import { FirstScreen, type PageProps, queryOf, readFavourites } from './first-screen'

export const metadata = { title: 'Apps' }

export default async function Page(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props)
  const firstVisit = settings().sandbox && !settings().team && !(await cookies()).has(cookieFor('tried'))
  const favourites = await readFavourites()
  const apps = appsTopic(query, favourites)
  return (
    <FirstScreen
      takesAll
      query={query}
      topics={[apps, failingTopic(apps.namespace, favourites), ...waitingTopics(apps.namespace)]}
    >
      <AppsPage>{firstVisit && <ThingsToTry />}</AppsPage>
    </FirstScreen>
  )
}
