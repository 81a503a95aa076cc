import { z } from 'zod'
import { readJsonAnnotation } from '@/lib/core/model/annotations'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Edits } from '@/lib/core/model/plan'
import { pointer } from '@/lib/core/model/pointer'

const ANNOTATION = 'trimtab.dev/stopped'
export const STOPPED_COUNTS = pointer('metadata', 'annotations', ANNOTATION)

const countsSchema = z.record(z.string(), z.int().min(0))
export type Counts = z.infer<typeof countsSchema>

/** Keeps the counts on the object, in the patch that stops it, so that start works from any machine. */
export function saveStoppedCounts(counts: Partial<Counts>): Edits {
  return { [STOPPED_COUNTS]: JSON.stringify(counts) }
}

export const CLEAR_STOPPED_COUNTS: Edits = { [STOPPED_COUNTS]: undefined }

export function readStoppedCounts(object: KubeObject): Counts | undefined {
  return readJsonAnnotation(object, ANNOTATION, countsSchema)
}

/** Once a stop has saved a count, each later count replaces it, so that Start never goes back past the last that ran. */
export function followCount(object: KubeObject, replicas: number): Edits {
  const saved = readStoppedCounts(object)
  return saved && replicas > 0 && saved.replicas !== replicas ? saveStoppedCounts({ ...saved, replicas }) : {}
}
