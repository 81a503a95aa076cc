import type { RecordStep } from '@/lib/core/model/change'
import type { Facts } from '@/lib/core/model/facts'
import type { Redirect, Warning, WriteStep } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import type { Config } from '@/lib/engine/runtime/config'

/** What the writers of Git and Helm need to know. */
export interface Sources {
  config(): Pick<Config, 'git' | 'charts'>
  /** The portal's address, for the link back. */
  origin(): string
}

/** A destination for steps. The review and the reconciler reach it only through this, and no planner knows of it. */
export interface Writer {
  /** Why the caller may not take these steps, if so. */
  authorize(facts: Facts, steps: WriteStep[], recorded: RecordStep[]): string | undefined
  /** Tries a step without effect. Throws if it would be refused. */
  preview(caller: Caller, step: WriteStep): Promise<Warning[]>
  /**
   * Takes a step at most once, and gives it as it is to be recorded. A 503 means that the outcome is unknown.
   * Git has none: a commit spans steps, so the record's `delivery` is sent instead, and they are done once it is merged.
   */
  apply?(caller: Caller, step: WriteStep, recorded: RecordStep, isFirst: boolean): Promise<RecordStep>
  /** Asks the destination whether a step that is not known to be done has landed. */
  observe(caller: Caller, recorded: RecordStep): Promise<RecordStep>
  /** The steps that take a written step back. */
  invert(facts: Facts, recorded: RecordStep): Partial<Redirect>
}

/** By the name that a step gives in `writer`. */
export type Writers = { kube: Writer } & Record<string, Writer>

export function writerFor(writers: Writers, { writer = 'kube' }: Pick<RecordStep, 'writer'>): Writer {
  const found = writers[writer]
  if (!found)
    throw new Problem(409, 'no-writer', `This change writes to ${writer}, which this Trimtab is not set up for.`)
  return found
}
