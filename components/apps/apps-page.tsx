'use client'

import Link from 'next/link'
import type { ReactNode } from 'react'
import { AlertsButton } from '@/components/home/alerts'
import { NeedsYou } from '@/components/home/needs-you'
import { SetsLink } from '@/components/sets/sets-link'
import { FullPage } from '@/components/shell/full-page'
import { buttonClass } from '@/components/ui/button'
import { PageTitle } from '@/components/ui/section'
import { useHref, useQuery } from '@/lib/client/use-query'
import { appsTopic } from '@/lib/core/live/page-topics'
import { AppList } from './app-list'
import { useFavourites } from './use-favourites'
import { ALL } from '@/lib/core/live/wire'
import { usePortal } from '@/lib/client/portal'

export function AppsPage({ children }: { children?: ReactNode }): ReactNode {
  const topic = appsTopic(useQuery(), useFavourites().favourites)
  const href = useHref()
  const { cluster } = usePortal()
  const quota = topic.namespace && cluster !== ALL && (
    <Link href={href(`/namespaces/${encodeURIComponent(topic.namespace)}`)} prefetch={false} className={buttonClass()}>
      Quota and map
    </Link>
  )
  return (
    <FullPage>
      <PageTitle
        actions={
          <>
            {quota}
            <SetsLink />
            <AlertsButton />
          </>
        }
      >
        Apps
      </PageTitle>
      {children}
      <NeedsYou />
      <AppList topic={topic} />
    </FullPage>
  )
}
