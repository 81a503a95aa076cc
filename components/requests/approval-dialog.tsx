'use client'

import type { ReactNode } from 'react'
import { ReviewForm } from '@/components/changes/review-form'
import { DeploySummary } from '@/components/deploy/deploy-summary'
import { Dialog } from '@/components/ui/dialog'
import { setQuery } from '@/lib/client/use-query'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import type { Change } from '@/lib/core/model/change'

export function ApprovalDialog({ request, onClose }: { request: ChangeRequest; onClose(): void }): ReactNode {
  const { id, requestedBy, reason, summary, intent } = request

  function follow(change: Change): void {
    onClose()
    setQuery({ change: change.id }, { push: true })
  }

  return (
    <Dialog title={`Request in ${request.namespace}`} onClose={onClose}>
      <blockquote className="border-l-2 pl-2.5 whitespace-pre-wrap wrap-anywhere">
        <span className="text-muted">{requestedBy}: </span>
        {reason}
      </blockquote>
      <ReviewForm proposal={{ approve: id }} onCancel={onClose} onApplied={follow}>
        {(review) => (
          <>
            {review.summary !== summary && (
              <p className="text-muted wrap-anywhere">When it was requested, it read: {summary}</p>
            )}
            {intent.type === 'deploy' && <DeploySummary review={review} />}
          </>
        )}
      </ReviewForm>
    </Dialog>
  )
}
