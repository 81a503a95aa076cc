import { stringify } from 'yaml'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import { HIDDEN } from '@/lib/core/model/redact'
import type { QuotaRow } from './quota-words'

/** What a deploy adds to its review. */
export interface DeployDetails {
  quota: QuotaRow[]
  /** Without Trimtab's mark, and with secret values hidden. */
  manifests: KubeObject[]
}

/** The manifests as one file. `env` puts back the variables that the person has just typed, which no review holds. */
export function manifestsText(manifests: KubeObject[], env: Record<string, string> = {}): string {
  const restore = (_: unknown, node: unknown): unknown =>
    isRecord(node) && node.value === HIDDEN && Object.hasOwn(env, String(node.name))
      ? { ...node, value: env[String(node.name)] }
      : node
  // kubectl reads YAML 1.1, in which a bare `no` or `0755` is not text.
  const text = manifests
    .map((object) => stringify(object, restore, { version: '1.1', aliasDuplicateObjects: false }))
    .join('---\n')
  return text.includes(HIDDEN)
    ? `# Secret values are left out. Replace each ${HIDDEN} before you apply this.\n${text}`
    : text
}
