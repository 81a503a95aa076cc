import { stringify } from 'yaml'
import { badFile, checkFileSize } from '@/lib/core/model/files'
import { type Spec, specSchema } from '@/lib/core/features/autoscaling/spec'
import { checked } from './checked'
import { parseDocuments } from '@/lib/core/model/yaml'

/** kubectl reads YAML 1.1, where a bare `yes` or `on` is not text. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false, blockQuote: false })
}

/** A spec without its target, as the editor shows it. */
export function parseSpec(text: string): Spec {
  checkFileSize(text.length)
  const [document, another] = parseDocuments(text)
  if (!document) throw badFile(undefined, 'A policy needs at least maxReplicas.')
  if (another || Object.hasOwn(Object(document.value), 'kind')) {
    throw badFile(undefined, 'This box holds one spec. Use Import for whole manifests.')
  }
  return checked(specSchema, document.value, document.lineOf)
}
