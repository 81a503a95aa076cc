import type { z } from 'zod'
import type { KubeObject } from './objects'

/** JSON that was left in the cluster. Anyone may have edited it since, so a bad one is absent. */
export function parseStoredJson<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''))
  } catch {
    return undefined
  }
}

export function readJsonAnnotation<T>(object: KubeObject, annotation: string, schema: z.ZodType<T>): T | undefined {
  return parseStoredJson(object.metadata.annotations?.[annotation], schema)
}
