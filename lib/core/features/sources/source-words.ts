import type { Change } from '@/lib/core/model/change'
import type { ReviewStep } from '@/lib/core/model/review'

type EditedSource = NonNullable<ReviewStep['source']>

/** "apps.git · prod/values.yaml:14". */
export function describePlace({ repository }: EditedSource, { path, line }: EditedSource['files'][number]): string {
  return `${repository.split(/[/:]/).findLast(Boolean)} · ${path}:${line}`
}

/** Between its commit and its sync, or with a reconciler still held off. */
export function isInTransit({ state, steps, syncedAt, holds }: Change): boolean {
  const awaitsSync = (state === 'converging' || state === 'blocked') && !syncedAt && steps.some(({ source }) => source)
  return state === 'awaiting-merge' || awaitsSync || holds !== undefined
}
