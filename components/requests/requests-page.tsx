'use client'

import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Notice } from '@/components/ui/notice'
import { SearchBox } from '@/components/ui/search-box'
import { Card, PageTitle, Section } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import { requestsTopic } from '@/lib/core/live/page-topics'
import { RequestCard } from './request-card'
import { ClusterGaps } from '@/components/shell/cluster-gaps'
import { InCluster } from '@/lib/client/portal'

const ApprovalDialog = dynamic(() => import('./approval-dialog').then((module) => module.ApprovalDialog))

const GROUPS = ['Waiting for you', 'Waiting for others', 'Closed'] as const

function groupOf({ mayDecide, state }: ChangeRequest): (typeof GROUPS)[number] {
  return mayDecide ? 'Waiting for you' : state === 'pending' || state === 'approving' ? 'Waiting for others' : 'Closed'
}

export function RequestsPage(): ReactNode {
  const topic = requestsTopic(useQuery())
  const { value, error } = useTopic(topic)
  const [reviewing, setReviewing] = useState<ChangeRequest>()
  const { rows = [], total = 0, faults = [] } = value ?? {}
  return (
    <div className="flex flex-col gap-3 pb-10">
      <PageTitle>Requests</PageTitle>
      <SearchBox label="Filter requests" placeholder="Filter by app, person or reason" className="sm:max-w-72" />
      <ClusterGaps gaps={value?.gaps} />
      {faults.slice(0, 3).map((fault) => (
        <Notice key={fault} tone="warn">
          {fault}
        </Notice>
      ))}
      {error ? <ProblemState error={error} /> : !value && <Skeleton className="h-40" />}
      {value && total === 0 && (
        <Card>
          <EmptyState
            title={topic.text ? 'No request matches' : `No requests${topic.namespace ? ` in ${topic.namespace}` : ''}`}
          >
            Where someone in a team may see an app but not change it, Apply becomes Request. Those wait here.
          </EmptyState>
        </Card>
      )}
      {GROUPS.filter((group) => rows.some((request) => groupOf(request) === group)).map((group) => (
        <Section key={group} title={group}>
          <Card>
            <ul className="divide-y">
              {rows
                .filter((request) => groupOf(request) === group)
                .map((request) => (
                  <InCluster key={request.id} name={request.cluster}>
                    <RequestCard request={request} onReview={() => setReviewing(request)} />
                  </InCluster>
                ))}
            </ul>
          </Card>
        </Section>
      ))}
      {total > rows.length && (
        <p className="text-muted">
          These are {rows.length} of {total}. Filter to find the others.
        </p>
      )}
      {reviewing && (
        <InCluster name={reviewing.cluster}>
          <ApprovalDialog request={reviewing} onClose={() => setReviewing(undefined)} />
        </InCluster>
      )}
    </div>
  )
}
