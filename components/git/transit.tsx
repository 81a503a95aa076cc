'use client'

import { GitPullRequest, Pause } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import type { Change } from '@/lib/core/model/change'
import type { PullRequest } from '@/lib/core/model/delivery'

export function PullRequestLink({ url, number }: PullRequest): ReactNode {
  return (
    <a
      href={url}
      target="_blank"
      rel="noreferrer"
      className="inline-flex min-h-6 items-center gap-1 text-accent underline"
    >
      <GitPullRequest aria-hidden className="size-3.5 shrink-0" />
      {`Pull request #${number}`}
    </a>
  )
}

/** A change's pull requests and holds, with the way out of each. Nothing, if it has neither. */
export function Transit({ change: { id, state, pullRequests = [], holds = [] } }: { change: Change }): ReactNode {
  const { readOnly } = usePortal()
  const { call, busy, error } = useApi()
  if (pullRequests.length + holds.length === 0) return null
  const isOpen = state === 'awaiting-merge'
  return (
    <div role="group" aria-label="In Git" className="flex w-full flex-wrap items-center gap-x-3 gap-y-1">
      {pullRequests.map((pull) => (
        <PullRequestLink key={pull.url} {...pull} />
      ))}
      {holds.map(({ reconciler, trouble }, index) => (
        <p key={index} className="flex min-w-0 items-start gap-1 text-warn wrap-anywhere">
          <Pause aria-hidden className="mt-[3px] size-3.5 shrink-0" />
          {`${reconciler} is held off.${trouble ? ` It could not be released: ${trouble}` : ''}`}
        </p>
      ))}
      {!readOnly && state !== 'applying' && (isOpen || holds.length > 0) && (
        <Button
          small
          disabled={busy}
          title={holds.length > 0 ? 'The reconciler then puts back what Git says.' : undefined}
          onClick={() => call('POST', `/changes/${id}/cancel`)}
          className="ml-auto"
        >
          {isOpen ? (holds.length > 0 ? 'Close it and release' : 'Close it') : 'Release'}
        </Button>
      )}
      {error && (
        <Notice tone="bad" className="w-full">
          {error.message}
        </Notice>
      )}
    </div>
  )
}
