import type { EntryView } from '@/lib/core/features/exposure/entry-view'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import { type EntryKind, type EntryOptions, type ServiceType, splitList } from '@/lib/core/features/exposure/inputs'
import type { IntentInput } from '@/lib/core/registry'

export interface TypeDraft {
  to: ServiceType
  /** As typed. Absent until it is touched, so that an untouched list is kept rather than written. */
  ranges?: string
}

export interface EntryDraft {
  /** Absent for a new one. */
  entry?: EntryView
  to: EntryKind | 'None'
  typed: Partial<Record<keyof EntryOptions, string>>
}

/** A change that is being looked at. Nothing is written until its review is applied. */
export type Draft = TypeDraft | EntryDraft

export function isEntryDraft(draft: Draft | undefined): draft is EntryDraft {
  return draft !== undefined && 'typed' in draft
}

export function offeredOptions(service: ServiceView, { entry, to }: EntryDraft): (keyof EntryOptions)[] {
  return (entry?.choices ?? service.add)[to].options
}

export function toIntent(service: ServiceView, draft: Draft): IntentInput {
  if (!isEntryDraft(draft)) {
    const sourceRanges = draft.to === 'LoadBalancer' && draft.ranges !== undefined ? splitList(draft.ranges) : undefined
    return { type: 'service-type', target: service.ref, to: draft.to, sourceRanges }
  }
  const changed = offeredOptions(service, draft)
    .map((option) => [option, draft.typed[option]?.trim()] as const)
    .filter(([option, text]) => text && text !== draft.entry?.now[option])
  return { type: 'entry-point', target: draft.entry?.ref ?? service.ref, to: draft.to, ...Object.fromEntries(changed) }
}
