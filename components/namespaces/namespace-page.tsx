'use client'

import { Plus } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { AppList } from '@/components/apps/app-list'
import { FullPage } from '@/components/shell/full-page'
import { buttonClass } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { PageTitle } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { useHref, useQuery } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { appsTopic } from '@/lib/core/live/page-topics'
import { NamespaceCard } from './namespace-card'

export function NamespacePage({ namespace }: { namespace: string }): ReactNode {
  const { value, error } = useView('namespace', namespaceTarget(namespace))
  const { readOnly } = usePortal()
  const href = useHref()
  const topic = appsTopic({ ...useQuery(), namespace })
  if (error && error.status !== 403) return <ProblemState error={error} page />
  const actions = (
    <>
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
  return (
    <FullPage>
      <PageTitle actions={actions}>{namespace}</PageTitle>
      {error ? (
        <Notice>{error.message}</Notice>
      ) : value ? (
        <NamespaceCard namespace={namespace} view={value} />
      ) : (
        <Skeleton className="h-20" />
      )}
      <AppList topic={topic} />
    </FullPage>
  )
}
