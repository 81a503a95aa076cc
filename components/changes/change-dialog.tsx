'use client'

import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { Dialog } from '@/components/ui/dialog'
import { EmptyState, Skeleton } from '@/components/ui/states'
import { Age } from '@/components/ui/time'
import { setQuery, useHref } from '@/lib/client/use-query'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import { nameOf } from '@/lib/core/model/objects'
import { ChangeStatus, useChange } from './change-status'
import { ReviewBody } from './review-body'
import { ReviewForm } from './review-form'

function People({ change }: { change: Change }): ReactNode {
  const href = useHref()
  const { app, apps = [app], user, requestedBy, reason, finishedBy, createdAt, whyNotUndoable } = change
  const facts = {
    [apps.length > 1 ? 'Apps' : 'App']: apps.map((one) => (
      <Link
        key={appPath(one)}
        href={href(appPath(one))}
        prefetch={false}
        className="mr-3 inline-block leading-6 text-accent underline"
      >
        {apps.length > 1 ? one.name : `${nameOf(one)} in ${one.namespace}`}
      </Link>
    )),
    'Requested by': requestedBy,
    Reason: reason,
    [requestedBy ? 'Approved by' : 'Applied by']: user,
    'Finished by': finishedBy,
    When: <Age at={createdAt} ago />,
    'No undo': whyNotUndoable,
  }
  return (
    <dl className="grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="min-w-0 wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  )
}

/** One change from the history, opened by `?change=ID` on any page. */
export function ChangeDialog({ id }: { id: string }): ReactNode {
  const { change, missing } = useChange(id)
  const [proposal, setProposal] = useState<Proposal>()
  const follow = (next: Change): void => {
    setProposal(undefined)
    setQuery({ change: next.id })
  }
  return (
    <Dialog title={proposal ? 'Review' : 'Change'} onClose={() => setQuery({ change: undefined })}>
      {proposal ? (
        <ReviewForm proposal={proposal} onCancel={() => setProposal(undefined)} onApplied={follow} />
      ) : change ? (
        <>
          <ChangeStatus change={change} onPropose={setProposal} />
          <People change={change} />
          <ReviewBody review={change} />
        </>
      ) : missing ? (
        <EmptyState title="No such change">
          It is on another cluster, has passed its retention, or is not yours to see.
        </EmptyState>
      ) : (
        <Skeleton className="h-56" />
      )}
    </Dialog>
  )
}
