import { badFile } from '@/lib/core/model/files'
import { notice } from '@/lib/core/model/plan'
import { isRecord, valueAt } from '@/lib/core/model/pointer'
import { checkedAutoscaler, type Imported } from './checked'
import { upgrade } from './older-versions'
import type { YamlDocument } from '@/lib/core/model/yaml'

const HPA_KIND = 'HorizontalPodAutoscaler'
const KNOWN_KEYS = ['apiVersion', 'kind', 'metadata', 'spec', 'status']

/** The HPAs among Kubernetes objects, lists of them, or plain arrays. */
export function importManifests(documents: YamlDocument[]): Imported {
  const imported: Imported = { autoscalers: [], warnings: [] }

  function read(value: unknown, lineOf: YamlDocument['lineOf']): void {
    const within =
      (...keys: PropertyKey[]): typeof lineOf =>
      (path) =>
        lineOf([...keys, ...path])
    if (Array.isArray(value)) return value.forEach((item, index) => read(item, within(index)))
    if (!isRecord(value) || typeof value.kind !== 'string') {
      throw badFile(lineOf([]), 'This is not a Kubernetes object: it has no kind. Import YAML, JSON, .tf or .tfvars.')
    }
    const { apiVersion, kind, items } = value
    if (kind.endsWith('List') && Array.isArray(items)) {
      // The items of a typed list, as the API serves it, have no kind of their own.
      const typed = kind === 'List' ? {} : { apiVersion, kind: kind.replace(/List$/, '') }
      return items.forEach((item, index) => read(isRecord(item) ? { ...typed, ...item } : item, within('items', index)))
    }
    const name = `${kind} ${String(valueAt(value, '/metadata/name') ?? '')}`.trim()
    if (kind.trim().toLowerCase() !== HPA_KIND.toLowerCase()) {
      imported.warnings.push(notice('skipped', `Line ${lineOf([])}: ${name} is not an HPA, and was skipped.`))
      return
    }
    const stray = Object.keys(value).find((key) => !KNOWN_KEYS.includes(key))
    if (stray)
      throw badFile(lineOf([stray]), `"${stray}" does not belong at the top of ${name}. Check its indentation.`)
    try {
      imported.autoscalers.push(checkedAutoscaler(upgrade({ ...value, kind: HPA_KIND }), lineOf))
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error
      throw badFile(lineOf(['metadata', 'annotations']), `An autoscaling annotation of ${name} is not valid JSON.`)
    }
  }

  for (const { value, lineOf } of documents) read(value, lineOf)
  return imported
}
