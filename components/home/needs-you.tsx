'use client'

import dynamic from 'next/dynamic'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { useFavourites } from '@/components/apps/use-favourites'
import { StateBadge } from '@/components/changes/state-badge'
import { PanelLink } from '@/components/diagnosis/panel-link'
import { Transit } from '@/components/git/transit'
import type { TakeBack } from '@/components/timeline/revert-dialog'
import { Badge } from '@/components/ui/badge'
import { Card } from '@/components/ui/section'
import { Age } from '@/components/ui/time'
import { InCluster, usePortal } from '@/lib/client/portal'
import { useHref } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import { failingTopic, waitingTopics } from '@/lib/core/live/page-topics'
import type { Change } from '@/lib/core/model/change'
import { counted } from '@/lib/core/model/words'
import { FailingApp } from './failing-app'
import { RowCluster } from '@/components/shell/cluster-tag'
import { clusterOf } from '@/lib/core/live/wire'

const RevertDialog = dynamic(() => import('@/components/timeline/revert-dialog').then((module) => module.RevertDialog))

/** Each costs a diagnosis of its own. */
const MOST_FAILING = 5
const TITLE = 'min-h-6 leading-6 font-medium wrap-anywhere hover:underline'

function Byline({ namespace, user, createdAt }: Pick<Change, 'namespace' | 'user' | 'createdAt'>): ReactNode {
  return (
    <span className="text-muted wrap-anywhere">
      <RowCluster />
      {namespace} · {user} · <Age at={createdAt} ago />
    </span>
  )
}

function WaitingChange({ change }: { change: Change }): ReactNode {
  return (
    <li className="flex flex-col px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-2">
        <StateBadge state={change.state} />
        <PanelLink opens={{ change: change.id }} className={TITLE}>
          {change.summary}
        </PanelLink>
        <Byline {...change} />
      </div>
      {change.message && <p className="text-muted wrap-anywhere">{change.message}</p>}
      <Transit change={change} />
    </li>
  )
}

function WaitingRequest({ request }: { request: ChangeRequest }): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-2 px-4 py-2">
      <Badge tone={request.mayDecide ? 'accent' : 'neutral'}>{request.mayDecide ? 'Waits for you' : 'Requested'}</Badge>
      <Link href={useHref()('/requests')} prefetch={false} className={TITLE}>
        {request.summary}
      </Link>
      <Byline {...request} user={request.requestedBy} />
    </li>
  )
}

function More({ count, noun, href }: { count: number; noun: string; href: string }): ReactNode {
  if (count <= 0) return null
  return (
    <li className="px-4 py-1">
      <Link href={href} prefetch={false} className="inline-block leading-6 text-muted underline">
        {counted(count, `more ${noun}`)}
      </Link>
    </li>
  )
}

/** Failing apps, then stuck changes, requests, pull requests and holds. Nothing, if there is none. */
export function NeedsYou(): ReactNode {
  const { namespace } = usePortal()
  const href = useHref()
  const topics = waitingTopics(namespace)
  const failing = useTopic(failingTopic(namespace, useFavourites().favourites)).value
  const stuck = useTopic(topics[0]).value
  const requests = useTopic(topics[1]).value
  const inTransit = useTopic(topics[2]).value
  // Kept here, since the app's row goes once the cure has worked.
  const [undoing, setUndoing] = useState<{ intent: TakeBack; cluster?: string }>()
  const unshown = (window?: { total: number; rows: unknown[] }): number =>
    window ? window.total - window.rows.length : 0
  return (
    <>
      {[failing, stuck, requests, inTransit].some((window) => window?.total) && (
        <Card className="shrink-0 sm:max-h-[50vh] sm:overflow-y-auto">
          <ul aria-label="Needs you" className="divide-y">
            {failing?.rows.slice(0, MOST_FAILING).map((app) => (
              <InCluster key={`${clusterOf(app)} ${app.uid}`} name={clusterOf(app)}>
                <FailingApp app={app} onTakeBack={(intent) => setUndoing({ intent, cluster: clusterOf(app) })} />
              </InCluster>
            ))}
            <More
              count={(failing?.total ?? 0) - MOST_FAILING}
              noun="failing app"
              href={href('/', { health: 'failing' })}
            />
            {stuck?.rows.map((change) => (
              <InCluster key={change.id} name={change.cluster}>
                <WaitingChange change={change} />
              </InCluster>
            ))}
            {requests?.rows.map((request) => (
              <InCluster key={request.id} name={request.cluster}>
                <WaitingRequest request={request} />
              </InCluster>
            ))}
            <More count={unshown(requests)} noun="request" href={href('/requests')} />
            {inTransit?.rows
              .toSorted((a, b) => Number(!a.holds) - Number(!b.holds))
              .map((change) => (
                <InCluster key={change.id} name={change.cluster}>
                  <WaitingChange change={change} />
                </InCluster>
              ))}
            <More count={unshown(stuck) + unshown(inTransit)} noun="waiting change" href={href('/changes')} />
          </ul>
        </Card>
      )}
      {undoing && (
        <InCluster name={undoing.cluster}>
          <RevertDialog revert={undoing.intent} onClose={() => setUndoing(undefined)} />
        </InCluster>
      )}
    </>
  )
}
