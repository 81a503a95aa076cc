'use client'

import { type ReactNode, useEffect, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { callApi } from '@/lib/client/use-api'
import { setQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { Control } from '@/lib/core/features/changes/control'
import { describePlace } from '@/lib/core/features/sources/source-words'
import type { Review } from '@/lib/core/model/review'
import { isWithin } from '@/lib/core/model/source'
import { PullRequestLink } from './transit'

/** Where in Git a control writes. Only a render can tell, so its probe is reviewed once the page is up. */
export function useSourcePlace(control: Control | undefined): string | undefined {
  const { cluster } = usePortal()
  const probe = JSON.stringify(control?.sourced?.probe)
  const key = `${cluster} ${JSON.stringify(control?.sourced?.object)} ${control?.writesTo}`
  const [found, setFound] = useState<{ key: string; place?: string }>()
  useEffect(() => {
    if (!probe) return
    let wanted = true
    void callApi<Review>(cluster, 'POST', '/changes?dryRun=true', JSON.parse(probe)).then(({ value }) => {
      const source = value?.steps.find((step) => step.source?.files.length)?.source
      if (wanted) setFound({ key, place: source && describePlace(source, source.files[0]!) })
    })
    return () => void (wanted = false)
  }, [cluster, key, probe])
  return found?.key === key ? found.place : undefined
}

/** The changes to a control's field that are still on their way through Git. */
export function PendingOnControl({ sourced: { object, path } }: Required<Pick<Control, 'sourced'>>): ReactNode {
  const { rows = [] } =
    useTopic({ type: 'changes', namespace: object.namespace, inTransit: true, count: 100 }).value ?? {}
  return rows.map(({ id, steps, state, pullRequest, holds }) => {
    const field = steps
      .filter((step) => step.object.kind === object.kind && step.object.name === object.name && step.source)
      .flatMap(({ fields }) => fields)
      .find((one) => isWithin(one.path, path) || isWithin(path, one.path))
    if (!field) return null
    const isOpen = state === 'awaiting-merge'
    const value = ['number', 'string', 'boolean'].includes(typeof field.after) ? field.after : 'A change'
    return (
      <p key={id} className="flex min-w-0 flex-wrap items-center gap-x-2 text-xs">
        <button
          type="button"
          onClick={() => setQuery({ change: id }, { push: true })}
          className="min-h-6 text-left text-accent wrap-anywhere hover:underline"
        >
          {`${value} ${holds ? 'is held, and ' : ''}waits for ${isOpen ? 'a merge' : 'a sync'}`}
        </button>
        {isOpen && pullRequest && <PullRequestLink {...pullRequest} />}
      </p>
    )
  })
}
