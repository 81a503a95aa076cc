'use client'

import type { ReactNode } from 'react'
import { FullPage } from '@/components/shell/full-page'
import { PageTitle } from '@/components/ui/section'
import { useQuery } from '@/lib/client/use-query'
import { appsTopic } from '@/lib/core/live/page-topics'
import { AppList } from './app-list'

export function AppsPage({ children }: { children?: ReactNode }): ReactNode {
  return (
    <FullPage>
      <PageTitle>Apps</PageTitle>
      {children}
      <AppList topic={appsTopic(useQuery())} />
    </FullPage>
  )
}
