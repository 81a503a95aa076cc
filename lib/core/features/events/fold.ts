import type { KubeObject } from '@/lib/core/model/objects'
import { type Happening, madeBy, podNames } from './happening'

/** The latest of several events that say the same, with their total count. */
export interface FoldedEvent extends Happening {
  key: string
  /** How many objects it happened to. */
  objects: number
}

const UID_OR_ADDRESS = String.raw`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+\.\d+\.\d+\.\d+(?=:\d)`

/** Folds repeats, also across the pods of one workload. Takes and gives the newest first. */
export function foldEvents(events: Happening[], workloads: KubeObject[] = []): FoldedEvent[] {
  const makers = workloads.map(madeBy)
  const particulars = new RegExp([UID_OR_ADDRESS, ...workloads.map(podNames)].join('|'), 'g')
  const folds = new Map<string, { first: Happening; count: number; firstAt: number; names: Set<string> }>()
  for (const event of events) {
    const { kind, name, container, warning, reason, message } = event
    const maker = kind === 'Pod' ? workloads[makers.findIndex((made) => made(event))] : undefined
    const whose = maker ? [maker.kind, maker.metadata.name] : name
    const key = JSON.stringify([kind, whose, container, warning, reason, message.replace(particulars, '')])
    const fold = folds.get(key) ?? { first: event, count: 0, firstAt: event.firstAt, names: new Set() }
    fold.count += event.count
    fold.firstAt = Math.min(fold.firstAt, event.firstAt)
    fold.names.add(name)
    folds.set(key, fold)
  }
  return [...folds].map(([key, { first, count, firstAt, names }]) => ({
    ...first,
    key,
    count,
    firstAt,
    objects: names.size,
  }))
}
