import { fingerprint } from '@/lib/core/model/fingerprint'
import type { KubeObject } from '@/lib/core/model/objects'

/** A label on the Secret, ConfigMaps and claim that were made for a workload. It is a stored format. */
export const MADE_FOR = 'trimtab.dev/made-for'

/** Short enough for a label. */
export function madeForValue({ kind, metadata: { name } }: KubeObject): string {
  return `${kind.toLowerCase()}-${name.slice(0, 40)}-${fingerprint(name)}`
}

export function isMadeFor(object: KubeObject, workload: KubeObject): boolean {
  return object.metadata.labels?.[MADE_FOR] === madeForValue(workload)
}

export function attachedName({ metadata }: KubeObject, part: 'secrets' | 'data' | `files-${string}`): string {
  return `${metadata.name}-${part}`
}
