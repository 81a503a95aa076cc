import type { Chain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import type { KubeObject, ObjectRef, Service } from '@/lib/core/model/objects'
import type { Blocker, Check, Edits, PatchStep, Redirect, Warning } from '@/lib/core/model/plan'
import type { Reach } from './allow-list'
import type { EntryOptions, ServiceType } from './inputs'
import type { Traffic } from './traffic'

export interface Question {
  facts: Facts
  chain: Chain
}

export interface ServiceTypeQuestion extends Question {
  /** The Service that was named, which starts the chain. Absent when the app itself was. */
  service?: Service
  to: ServiceType
  sourceRanges?: string[]
}

export interface ReachChange {
  service: ObjectRef
  from: Reach
  to: Reach
}

/** The warnings, the quota forecast and the outcome to expect all follow from `moves`. */
export interface ServiceTypeAnswer extends Partial<Redirect> {
  steps: PatchStep[]
  moves: ReachChange[]
  blocked?: Blocker[]
  /** A write that an operator will make of the steps, and would not take back with them. Undo does. */
  echo?: PatchStep
  /** What `expect` is for this change, for its undo: the allow-list, in the place where this operator puts it. */
  expectUndone?: Check[]
}

export type ManagedKind = 'Route' | 'Ingress'

/** The one entry point that an operator makes from its resource, and leaves behind when it makes another. */
export interface ManagedEntry {
  resource: KubeObject
  service: string
  /** The field that chooses the kind, and what it says now. */
  path: string
  current: ManagedKind | 'None'
  names: Record<ManagedKind, string>
  /** What the resource says of an entry point of this kind; when `leaving` it, what the next one should take over. */
  traffic(kind: ManagedKind, leaving: boolean): Traffic
  /** Refuses, at its field, an option that the operator cannot honour. */
  write(
    to: ManagedKind | 'None',
    traffic: Traffic,
    options: EntryOptions,
  ): { edits: Edits; losses: Warning[]; effects?: string[] }
  /** The options that `write` takes for each kind, so that pages offer no others. */
  options: Record<ManagedKind, (keyof EntryOptions)[]>
  /** Met when no run of the operator is under way, where that can be told. */
  idle?: Check
  blocked: Blocker[]
}

/** Addresses that an app publishes about itself. */
export interface Published {
  title: string
  /** The Service that they lead to. */
  service: string
  groups: { label: string; urls: string[] }[]
}

export interface ExposureRules {
  /** `direct` says that the owner leaves this Service's type alone. */
  serviceType?(question: ServiceTypeQuestion): ServiceTypeAnswer | 'direct' | undefined
  managedEntry?(question: Question): ManagedEntry | undefined
  /** The entry point from which the one that starts the chain is generated. */
  generatedFrom?(question: Question): KubeObject | undefined
  /** What stops an operator from making again the entry point that starts the chain. */
  releaseEntry?(question: Question): { patch: PatchStep; echo?: PatchStep; idle: Check; effects: string[] } | undefined
  published?(question: Question): Published | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends ExposureRules {}
}
