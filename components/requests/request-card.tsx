'use client'

import Link from 'next/link'
import { type FormEvent, type ReactNode, useState } from 'react'
import { StateBadge } from '@/components/changes/state-badge'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Age } from '@/components/ui/time'
import type { Tone } from '@/components/ui/tone'
import { delivered, usePortal } from '@/lib/client/portal'
import { useNow } from '@/lib/client/use-now'
import { setQuery, useHref, usePanelQuery } from '@/lib/client/use-query'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import { formatDuration } from '@/lib/core/model/duration'
import { capitalised } from '@/lib/core/model/words'
import { RowCluster } from '@/components/shell/cluster-tag'

const TONES: Partial<Record<ChangeRequest['state'], Tone>> = {
  pending: 'accent',
  approving: 'accent',
  approved: 'ok',
  rejected: 'warn',
}

function Outcome({ request: { state, expiresAt, decidedBy, decidedAt, note } }: { request: ChangeRequest }): ReactNode {
  const now = useNow()
  if (state === 'pending') return `Expires in ${formatDuration(Date.parse(expiresAt) - now)}`
  if (state === 'expired')
    return (
      <>
        Expired <Age at={expiresAt} ago />
      </>
    )
  return (
    <>
      {state === 'approving' ? 'Being approved' : capitalised(state)} by {decidedBy} <Age at={decidedAt} ago />
      {note && `: ${note}`}
    </>
  )
}

export function RequestCard({ request, onReview }: { request: ChangeRequest; onReview(): void }): ReactNode {
  const { id, state, summary, reason, requestedBy, createdAt, app, intent, change, mayDecide, mayWithdraw } = request
  const { outcome } = request
  const { cluster, actions } = usePortal()
  const [href, placed] = [useHref(), usePanelQuery()]
  const [note, setNote] = useState<string>()
  const [error, setError] = useState<string>()
  const rejecting = mayDecide && note !== undefined

  async function close(as: 'rejected' | 'withdrawn', event?: FormEvent): Promise<void> {
    event?.preventDefault()
    setError((await delivered(actions.closeRequest(cluster, id, as, event && note))).error?.message)
  }

  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
        <div className="flex min-w-56 flex-1 flex-col gap-1 wrap-anywhere">
          <p className="flex items-start gap-2 font-medium">
            <Badge tone={TONES[state]} className="shrink-0">
              {capitalised(state)}
            </Badge>
            {summary}
          </p>
          <blockquote className="border-l-2 pl-2.5 whitespace-pre-wrap">{reason}</blockquote>
          <p className="text-xs text-muted">
            <RowCluster />
            {requestedBy}, <Age at={createdAt} ago /> ·{' '}
            {intent.type === 'deploy' && !change ? (
              app.namespace
            ) : (
              <Link href={href(appPath(app))} prefetch={false} className="underline hover:text-ink">
                {app.namespace}/{app.name}
              </Link>
            )}{' '}
            · <Outcome request={request} />
          </p>
        </div>
        <div className="flex gap-1.5">
          {mayDecide && !rejecting && (
            <>
              <Button variant="primary" onClick={onReview}>
                Review
              </Button>
              <Button onClick={() => setNote('')}>Reject</Button>
            </>
          )}
          {mayWithdraw && <Button onClick={() => close('withdrawn')}>Withdraw</Button>}
          {change && (
            <Button small onClick={() => setQuery(placed({ change }), { push: true })}>
              See the change
            </Button>
          )}
        </div>
      </div>
      {outcome && (
        <p className="flex items-start gap-2 text-muted wrap-anywhere">
          <StateBadge state={outcome.state} />
          {outcome.message}
        </p>
      )}
      {rejecting && (
        <form onSubmit={(event) => close('rejected', event)} className="flex flex-wrap gap-1.5">
          <Input
            autoFocus
            spellCheck
            aria-label="Why not"
            placeholder="Why not (optional)"
            maxLength={1000}
            value={note}
            onChange={({ target }) => setNote(target.value)}
            className="min-w-48 flex-1"
          />
          <Button type="submit" variant="danger">
            Reject
          </Button>
          <Button variant="quiet" onClick={() => setNote(undefined)}>
            Cancel
          </Button>
        </form>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
    </li>
  )
}
