'use client'

import clsx from 'clsx'
import { LoaderCircle } from 'lucide-react'
import { type FormEvent, type ReactNode, useState } from 'react'
import { ViaChoice, type Way } from '@/components/git/via-choice'
import { ReasonField, RequestSent } from '@/components/requests/request-fields'
import { useRequest } from '@/components/requests/use-request'
import { AddToSet } from '@/components/sets/add-to-set'
import { Button } from '@/components/ui/button'
import { Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { useReview } from '@/lib/client/use-review'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import type { Result } from '@/lib/core/model/problem'
import type { Review } from '@/lib/core/model/review'
import { consentKey, ReviewBody } from './review-body'
import { type Timing, TimingChoice } from './timing-choice'
import { ClusterTag } from '@/components/shell/cluster-tag'
import { usePortal } from '@/lib/client/portal'

export interface ReviewFormProps {
  proposal: Proposal
  /** A control outside can apply on Enter with `form={id}`, or with `submitForm(id)`. */
  id?: string
  onCancel(): void
  onApplied(change: Change): void
  /** Each answer from the server, such as to show `error.field` at its field. */
  onReview?(result: Result<Review>): void
  /** Shown beneath the sentence: choices that shape the intent, or the review's `details`. */
  children?: ReactNode | ((review: Review) => ReactNode)
}

/** The server's dry run of a proposal, the consent that it needs, and Apply; or Request, for who may not. */
export function ReviewForm({
  proposal: plain,
  id,
  onCancel,
  onApplied,
  onReview,
  children,
}: ReviewFormProps): ReactNode {
  const { cluster, production } = usePortal()
  const [timing, setTiming] = useState<Timing>()
  const [way, setWay] = useState<Way>({})
  const [reason, setReason] = useState<string>()
  const proposal = 'intent' in plain ? { intent: { ...plain.intent, ...timing, ...way } } : plain
  const { review, error, refusal, busy, applying, again, apply } = useReview(proposal, onReview)
  const request = useRequest(proposal, review)
  const sending = applying || request?.sending
  const [given, setGiven] = useState<string[]>([])
  const asked = review?.warnings.filter(({ needsConsent }) => needsConsent) ?? []
  const idle = review?.steps.length === 0 && 'intent' in proposal
  const ready =
    review &&
    !busy &&
    !sending &&
    !idle &&
    (request || (!review.denied && asked.every((warning) => given.includes(consentKey(warning)))))

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault()
    event.stopPropagation()
    if (!ready) return
    const change = await (request
      ? request.send()
      : apply(
          asked.map(({ code }) => code),
          reason,
        ))
    if (change) onApplied(change)
  }

  if (request?.result?.value) return <RequestSent request={request.result.value} onClose={onCancel} />

  return (
    <form
      id={id}
      aria-label="Review"
      aria-busy={busy}
      onSubmit={submit}
      onKeyDown={(event) => event.key === 'Escape' && onCancel()}
      className="flex flex-col gap-3"
    >
      {production.includes(cluster) ? (
        <p className="w-fit rounded bg-bad-soft px-2 py-0.5 text-xs font-medium text-bad wrap-anywhere">
          Production: {cluster}
        </p>
      ) : (
        <ClusterTag className="-mb-2" />
      )}
      {!error && (
        <p role="status" className="flex items-center gap-2 text-[15px] font-medium wrap-anywhere">
          {review?.summary ?? 'Asking the cluster for a dry run…'}
          {busy && <LoaderCircle aria-hidden className="size-3.5 shrink-0 animate-spin text-muted" />}
        </p>
      )}
      {typeof children === 'function' ? review && children(review) : children}
      {error && (
        <Notice tone="bad">
          {error.field && error.status === 400 ? error.message.replace(`${error.field}: `, '') : error.message}
        </Notice>
      )}
      {review && <ReviewBody review={review} consent={review.denied ? undefined : { given, onChange: setGiven }} />}
      {idle && <Notice>It is so already. There is nothing to write.</Notice>}
      {review?.denied && <Notice>{review.denied}</Notice>}
      {'intent' in plain && (
        <div className="flex flex-wrap items-center gap-1.5">
          <TimingChoice onChange={setTiming} />
          <ViaChoice review={review} way={way} onChange={setWay} />
          {request ? null : reason === undefined ? (
            <Button small variant="quiet" onClick={() => setReason('')}>
              Say why
            </Button>
          ) : (
            <Input
              aria-label="Why"
              placeholder="Why, for the history"
              autoFocus
              maxLength={1000}
              value={reason}
              onChange={({ target }) => setReason(target.value)}
              className="h-6! min-w-48 flex-1 text-xs"
            />
          )}
        </div>
      )}
      {request && <ReasonField request={request} />}
      {refusal && <Notice tone="bad">{refusal.message}</Notice>}
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" variant="primary" disabled={!ready} className={clsx(sending && 'animate-pulse')}>
          {request ? 'Request' : 'approve' in proposal ? 'Approve and apply' : timing?.at ? 'Schedule' : 'Apply'}
        </Button>
        {'intent' in proposal && (
          <AddToSet intent={proposal.intent} disabled={!review || busy || applying} onAdded={onCancel} />
        )}
        {error && error.status !== 400 && <Button onClick={again}>Try again</Button>}
        <Button variant="quiet" onClick={onCancel}>
          Cancel
        </Button>
        {review && !idle && !request && (
          <span className="ml-auto text-xs text-muted">
            {review.undoable
              ? `You can undo ${review.warnings.some(({ code }) => code === 'partly-undoable') ? 'part of ' : ''}this.`
              : `No undo. ${review.whyNotUndoable}`}
          </span>
        )}
      </div>
    </form>
  )
}
