import type { EntryView, Shown } from '@/lib/core/features/exposure/entry-view'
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
  typed: Shown
  /** The one of the entry point's hosts that is being edited. */
  host?: string
  /** DNS has moved, so the Ingress that was kept can go. */
  final?: boolean
  /** Requests that the person added to the review's table. */
  samples?: string[]
}

/** A change that is being looked at. Nothing is written until its review is applied. */
export type Draft = TypeDraft | EntryDraft

export function isEntryDraft(draft: Draft | undefined): draft is EntryDraft {
  return draft !== undefined && 'typed' in draft
}

export function offeredOptions(service: ServiceView, { entry, to }: EntryDraft): (keyof EntryOptions)[] {
  return (entry?.choices ?? service.add)[to].options
}

/** What each field holds until it is typed in, which is what Apply writes. */
export function shownOptions(service: ServiceView, { entry, to, host }: EntryDraft): Shown {
  return (entry?.choices ?? service.add)[to].carried ?? (host ? entry?.hosts[host] : entry?.now) ?? {}
}

const CLEARED: Partial<Record<keyof EntryOptions, string | null>> = { path: '/', tlsSecret: null, ingressClass: null }

export function toIntent(service: ServiceView, draft: Draft): IntentInput {
  if (!isEntryDraft(draft)) {
    const sourceRanges = draft.to === 'LoadBalancer' && draft.ranges !== undefined ? splitList(draft.ranges) : undefined
    return { type: 'service-type', target: service.ref, to: draft.to, sourceRanges }
  }
  const { entry, to, typed, host } = draft
  const shown = shownOptions(service, draft)
  const options = offeredOptions(service, draft).flatMap((option) => {
    const text = typed[option]?.trim()
    if (text === undefined || (text === '' && !shown[option])) return []
    // Nothing can stand for a cleared host, so that goes as it is, and is refused at its field.
    return [[option, text === '' && option in CLEARED ? CLEARED[option] : text] as const]
  })
  const narrowed = options.some(([option]) => option !== 'gateway') && (host || entry?.shared)
  const only = narrowed ? { host, service: entry?.shared ? service.ref.name : undefined } : undefined
  const move = entry?.beside && to === 'HTTPRoute' ? { keep: !draft.final, samples: draft.samples } : {}
  return { type: 'entry-point', target: entry?.ref ?? service.ref, to, only, ...move, ...Object.fromEntries(options) }
}
