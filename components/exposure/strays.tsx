'use client'

import { type ReactNode, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Button } from '@/components/ui/button'
import { Card } from '@/components/ui/section'
import type { ExposureView } from '@/lib/core/features/exposure/exposure-view'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'

/** Entry points that are on no app's path, and so would be seen nowhere else. */
export function Strays({ entries }: { entries: ExposureView['strays'] }): ReactNode {
  const [target, setTarget] = useState<ObjectRef>()
  const whyOff = useWhyOff()
  return (
    <>
      {entries.length > 0 && (
        <Card className="flex flex-col gap-1 px-4 py-3">
          <p className="text-muted">Also in this namespace, leading to no Service:</p>
          <ul>
            {entries.map(({ ref, rules, removal }) => (
              <li key={nameOf(ref)} className="flex min-h-7 flex-wrap items-center gap-x-3">
                <span className="font-medium">{nameOf(ref)}</span>
                <span className="min-w-0 flex-1 font-mono text-xs wrap-anywhere">
                  {rules.map(({ address }) => address).join(', ')}
                </span>
                {!whyOff(removal) && (
                  <Button small variant="quiet" aria-label={`Remove ${nameOf(ref)}`} onClick={() => setTarget(ref)}>
                    Remove
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Review intent={target && { type: 'entry-point', target, to: 'None' }} onClose={() => setTarget(undefined)} />
    </>
  )
}
