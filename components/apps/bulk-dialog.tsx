'use client'

import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { consentKey, ReviewBody } from '@/components/changes/review-body'
import { StateBadge } from '@/components/changes/state-badge'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Notice } from '@/components/ui/notice'
import { delivered, usePortal } from '@/lib/client/portal'
import { useTopic } from '@/lib/client/use-topic'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import { nameOf } from '@/lib/core/model/objects'
import type { Result } from '@/lib/core/model/problem'
import type { Review } from '@/lib/core/model/review'
import { capitalised, counted } from '@/lib/core/model/words'

export type BulkVerb = 'stop' | 'start' | 'restart'

interface Props {
  verb: BulkVerb
  apps: AppRow[]
  onClose(applied: boolean): void
}

function whySkipped({ value, error }: Result<Review>): string | undefined {
  return error?.message ?? value?.denied ?? (value?.steps.length === 0 ? 'It is so already.' : undefined)
}

/** One review for several apps. Each is still a change of its own, with its own result and its own undo. */
export function BulkDialog({ verb, apps, onClose }: Props): ReactNode {
  const { cluster, actions } = usePortal()
  const [reviews, setReviews] = useState<Record<string, Result<Review>>>({})
  const [results, setResults] = useState<Record<string, Result<Change>>>()
  const [given, setGiven] = useState<Record<string, string[]>>({})
  const followed = useTopic(results && { type: 'changes', count: 200 }).value?.rows
  const proposalFor = ({ apiVersion, kind, namespace, name }: AppRow): Proposal => ({
    intent: { type: verb, target: { apiVersion, kind, namespace, name } },
  })

  const reviewAll = useEffectEvent(() =>
    apps.forEach(async (app) => {
      const result = await delivered(actions.review(cluster, proposalFor(app)))
      setReviews((before) => ({ ...before, [app.uid]: result }))
    }),
  )
  useEffect(() => reviewAll(), [])

  const going = apps.flatMap((app) => {
    const result = reviews[app.uid]
    return result?.value && !whySkipped(result)
      ? { app, review: result.value, asked: result.value.warnings.filter(({ needsConsent }) => needsConsent) }
      : []
  })
  const reviewed = apps.every(({ uid }) => reviews[uid])
  const consented = going.every(({ app, asked }) =>
    asked.every((warning) => given[app.uid]?.includes(consentKey(warning))),
  )

  async function applyAll(): Promise<void> {
    setResults({})
    for (const { app, review, asked } of going) {
      const consent = { reviewHash: review.reviewHash, accept: asked.map(({ code }) => code) }
      const result = await delivered(actions.apply(cluster, proposalFor(app), consent))
      setResults((before) => ({ ...before, [app.uid]: result }))
    }
  }

  return (
    <Dialog title={`${capitalised(verb)} ${counted(apps.length, 'app')}`} onClose={() => onClose(Boolean(results))}>
      <ul className="flex flex-col gap-4">
        {apps.map((app) => {
          const [reviewResult, result] = [reviews[app.uid], results?.[app.uid]]
          const skipped = reviewResult && whySkipped(reviewResult)
          const change = followed?.find(({ id }) => id === result?.value?.id) ?? result?.value
          const consent = {
            given: given[app.uid] ?? [],
            onChange: (keys: string[]) => setGiven({ ...given, [app.uid]: keys }),
          }
          return (
            <li key={app.uid} aria-label={app.name} className="flex flex-col gap-2">
              <p className="flex items-center justify-between gap-2">
                <span className="min-w-0 wrap-anywhere">
                  <b className="font-medium">{nameOf(app)}</b> <span className="text-muted">in {app.namespace}</span>
                </span>
                {change ? (
                  <StateBadge state={change.state} />
                ) : skipped ? (
                  <Badge className="shrink-0">Skipped</Badge>
                ) : (
                  !reviewResult && <Badge className="shrink-0">Reviewing</Badge>
                )}
              </p>
              {(skipped ?? change?.message) && <p className="text-muted wrap-anywhere">{skipped ?? change?.message}</p>}
              {result?.error && <Notice tone="bad">{result.error.message}</Notice>}
              {reviewResult?.value && !skipped && !results && (
                <ReviewBody review={{ ...reviewResult.value, commands: [] }} consent={consent} />
              )}
            </li>
          )
        })}
      </ul>
      <div className="sticky -bottom-4 -mx-4 -mb-4 flex items-center gap-2 border-t bg-surface px-4 py-3">
        {!results && (
          <Button variant="primary" disabled={!reviewed || !consented || going.length === 0} onClick={applyAll}>
            Apply
          </Button>
        )}
        <Button variant={results ? 'plain' : 'quiet'} onClick={() => onClose(Boolean(results))}>
          {results ? 'Done' : 'Cancel'}
        </Button>
        {reviewed && (
          <span className="ml-auto text-xs text-muted">
            {counted(going.length, 'change')}
            {results && ', each in the history'}
          </span>
        )}
      </div>
    </Dialog>
  )
}
