'use client'

import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Dialog } from '@/components/ui/dialog'
import { delivered, usePortal } from '@/lib/client/portal'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import type { Result } from '@/lib/core/model/problem'
import type { Review as ReviewData } from '@/lib/core/model/review'
import { capitalised, counted } from '@/lib/core/model/words'

export type BulkVerb = 'stop' | 'start' | 'restart'

interface Props {
  verb: BulkVerb
  apps: AppRow[]
  onClose(applied: boolean): void
}

function whySkipped({ value, error }: Result<ReviewData>, mayRequest: boolean): string | undefined {
  return (
    error?.message ??
    (mayRequest ? undefined : value?.denied) ??
    (value?.steps.length === 0 ? 'It is so already.' : undefined)
  )
}

/** Several apps as one set: one review, one quota forecast, one entry in the history and one undo. */
export function BulkDialog({ verb, apps, onClose }: Props): ReactNode {
  const { cluster, actions, team } = usePortal()
  const [reviews, setReviews] = useState<Record<string, Result<ReviewData>>>({})
  const [applied, setApplied] = useState(false)
  const toIntent = ({ apiVersion, kind, namespace, name }: AppRow): { type: BulkVerb; target: ObjectRef } => ({
    type: verb,
    target: { apiVersion, kind, namespace, name },
  })
  // Each is tried by itself first, so that one app that cannot take part does not refuse the set.
  const reviewAll = useEffectEvent(() =>
    apps.forEach(async (app) => {
      const result = await delivered(actions.review(cluster, { intent: toIntent(app) }))
      setReviews((before) => ({ ...before, [app.uid]: result }))
    }),
  )
  useEffect(() => reviewAll(), [])

  const tried = apps.flatMap((app) => (reviews[app.uid] ? { app, why: whySkipped(reviews[app.uid]!, team) } : []))
  const skipped = tried.filter(({ why }) => why)
  const intents = tried.flatMap(({ app, why }) => (why ? [] : toIntent(app)))
  const name = `${capitalised(verb)} ${counted(intents.length, 'app')}`
  return (
    <Dialog title={`${capitalised(verb)} ${counted(apps.length, 'app')}`} onClose={() => onClose(applied)}>
      {skipped.length > 0 && (
        <ul aria-label="Skipped" className="flex flex-col gap-2">
          {skipped.map(({ app, why }) => (
            <li key={app.uid} aria-label={app.name} className="flex items-start gap-2 wrap-anywhere">
              <Badge className="shrink-0">Skipped</Badge>
              <span>
                <b className="font-medium">{nameOf(app)}</b>{' '}
                <span className="text-muted">
                  in {app.namespace}: {why}
                </span>
              </span>
            </li>
          ))}
        </ul>
      )}
      {tried.length < apps.length ? (
        <p role="status" className="text-muted">
          Reviewing {tried.length + 1} of {apps.length}…
        </p>
      ) : (
        intents.length > 0 && (
          <Review
            bare
            intent={applied ? undefined : { type: 'set', name, intents }}
            onClose={(change) => (change ? setApplied(true) : onClose(false))}
          />
        )
      )}
    </Dialog>
  )
}
