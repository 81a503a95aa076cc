'use client'

import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Age } from '@/components/ui/time'
import type { ReleaseView } from '@/lib/core/features/deploy/release-view'

export function RevisionList({
  view: { root: target, revisions },
  disabled,
}: {
  view: ReleaseView
  disabled: boolean
}): ReactNode {
  const [chosen, setChosen] = useState<number>()
  return (
    <div className="flex min-w-0 flex-col gap-1 p-4">
      <h3 className="text-xs font-medium">Revisions</h3>
      {revisions.length === 0 && <p className="text-muted">None that you may see.</p>}
      <ol aria-label="Revisions" className="divide-y">
        {revisions.map(({ revision, images, differences, createdAt }, index) => (
          <li key={revision} className="flex min-h-8 items-center gap-3 py-1">
            <span className="min-w-4 text-muted tabular-nums">{revision}</span>
            <span className="min-w-0 flex-1 text-xs wrap-anywhere">
              <span className="font-mono">{images.join(', ')}</span>
              {differences.length > 0 && (
                <span title={differences.join('\n')} className="line-clamp-3 text-muted">
                  {differences.join(', ')}
                </span>
              )}
            </span>
            <span className="text-xs whitespace-nowrap text-muted tabular-nums max-sm:hidden">
              <Age at={createdAt} ago />
            </span>
            <span className="flex w-[4.5rem] shrink-0 justify-end">
              {index === 0 ? (
                <Badge>Current</Badge>
              ) : (
                !disabled && (
                  <Button small aria-label={`Roll back to revision ${revision}`} onClick={() => setChosen(revision)}>
                    Roll back
                  </Button>
                )
              )}
            </span>
          </li>
        ))}
      </ol>
      <Review
        className="mt-2"
        intent={chosen === undefined ? undefined : { type: 'configure', target, settings: { revision: chosen } }}
        onClose={() => setChosen(undefined)}
      />
    </div>
  )
}
