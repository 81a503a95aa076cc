'use client'

import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { callApi } from '@/lib/client/use-api'
import type { ClusterGap } from '@/lib/core/live/topics'

const WORDS = {
  waiting: 'has not answered yet.',
  failed: 'is not shown.',
  stale: 'is not live, so its rows may be old.',
}

/** Names the clusters that a list of all clusters lacks. */
export function ClusterGaps({ gaps = [] }: { gaps?: ClusterGap[] }): ReactNode {
  const [picked, setPicked] = useState<string[]>([])
  const skipped = gaps.filter(({ state }) => state === 'skipped')
  function pick(cluster: string): void {
    setPicked([...picked, cluster])
    // Any request that names a context picks it.
    void callApi(cluster, 'GET', '/clusters')
  }
  return (
    <>
      {gaps.map(
        ({ cluster, state, message }) =>
          state !== 'skipped' && (
            <Notice key={cluster} role="status" tone="warn" className="shrink-0">
              <b className="font-medium">{cluster}</b> {WORDS[state]} {message}
            </Notice>
          ),
      )}
      {skipped.length > 0 && (
        <div
          role="group"
          aria-label="Contexts to add"
          className="flex max-h-16 shrink-0 flex-wrap items-center gap-1.5 overflow-y-auto text-xs text-muted"
        >
          Not contacted until you add them:
          {skipped.map(({ cluster }) => (
            <Button key={cluster} small disabled={picked.includes(cluster)} onClick={() => pick(cluster)}>
              {cluster}
            </Button>
          ))}
        </div>
      )}
    </>
  )
}
