'use client'

import { Plus } from 'lucide-react'
import dynamic from 'next/dynamic'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { AppList } from '@/components/apps/app-list'
import { useFavourites } from '@/components/apps/use-favourites'
import { FullPage } from '@/components/shell/full-page'
import { TimelineSection } from '@/components/timeline/timeline-section'
import { buttonClass } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { PageTitle } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { TabLinks } from '@/components/ui/tab-links'
import { usePortal } from '@/lib/client/portal'
import { setQuery, useHref, useQuery } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { appsTopic } from '@/lib/core/live/page-topics'
import { NamespaceCard } from './namespace-card'

const NamespaceMap = dynamic(() => import('./namespace-map').then((module) => module.NamespaceMap), { ssr: false })

const SavingsSection = dynamic(
  () => import('@/components/usage/savings-section').then((module) => module.SavingsSection),
  { ssr: false },
)

const VIEWS = [
  { value: 'list', label: 'List' },
  { value: 'map', label: 'Map' },
]

const TABS = [
  { id: 'apps', title: 'Apps' },
  { id: 'timeline', title: 'Timeline' },
  { id: 'savings', title: 'Savings' },
]

export function NamespacePage({ namespace }: { namespace: string }): ReactNode {
  const { value, error } = useView('namespace', namespaceTarget(namespace))
  const { readOnly } = usePortal()
  const href = useHref()
  const query = useQuery()
  const topic = appsTopic({ ...query, namespace }, useFavourites().favourites)
  const tab = TABS.find(({ id }) => id === query.tab)?.id ?? 'apps'
  const shown = query.view === 'map' ? 'map' : 'list'
  if (error && error.status !== 403) return <ProblemState error={error} page />
  const actions = (
    <>
      {tab === 'apps' && (
        <Segmented
          label="Show the apps as"
          value={shown}
          options={VIEWS}
          onChange={(view) => setQuery({ view: view === 'map' ? view : undefined })}
        />
      )}
      <Link href={href('/pods', { namespace })} className={buttonClass()}>
        Pods
      </Link>
      <Link href={href('/changes', { namespace })} className={buttonClass()}>
        Changes
      </Link>
      {value?.mayDeploy && !readOnly && (
        <Link href={href('/deploy', { namespace })} className={buttonClass({ variant: 'primary' })}>
          <Plus aria-hidden className="size-3.5" /> Deploy
        </Link>
      )}
    </>
  )
  const head = (
    <>
      <PageTitle actions={actions}>{namespace}</PageTitle>
      <TabLinks label="Parts of this namespace" tabs={TABS} current={tab} />
    </>
  )
  if (tab !== 'apps')
    return (
      <FullPage>
        {head}
        <div className="pb-10">
          {tab === 'timeline' ? (
            <TimelineSection namespace={namespace} />
          ) : (
            <SavingsSection key={namespace} namespace={namespace} />
          )}
        </div>
      </FullPage>
    )
  return (
    <FullPage>
      {head}
      {error ? (
        <Notice>{error.message}</Notice>
      ) : value ? (
        <NamespaceCard namespace={namespace} view={value} />
      ) : (
        <Skeleton className="h-20" />
      )}
      {shown === 'map' ? <NamespaceMap namespace={namespace} /> : <AppList topic={topic} />}
    </FullPage>
  )
}
