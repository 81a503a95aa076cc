import type { z } from 'zod'
import type { KubeObject } from './objects'

/** JSON that an earlier change left in an annotation. Anyone may have edited it since, so a bad one is absent. */
export function savedIn<T>(object: KubeObject, annotation: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(object.metadata.annotations?.[annotation] ?? ''))
  } catch {
    return undefined
  }
}
