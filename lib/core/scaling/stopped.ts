import { z } from 'zod'
import type { Edits } from '@/lib/core/changes/plan'
import type { KubeObject } from '@/lib/core/kube/objects'
import { pointer } from '@/lib/core/kube/pointer'
import { savedIn } from '@/lib/core/kube/saved'

const ANNOTATION = 'trimtab.dev/stopped'
const PATH = pointer('metadata', 'annotations', ANNOTATION)

const countsSchema = z.record(z.string(), z.int().min(0))
export type Counts = z.infer<typeof countsSchema>

/** Keeps the counts on the object, in the patch that stops it, so that start works from any machine. */
export function rememberCounts(counts: Partial<Counts>): Edits {
  return { [PATH]: JSON.stringify(counts) }
}

export const FORGET_COUNTS: Edits = { [PATH]: undefined }

export function rememberedCounts(object: KubeObject): Counts | undefined {
  return savedIn(object, ANNOTATION, countsSchema)
}
