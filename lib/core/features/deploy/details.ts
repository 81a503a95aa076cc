import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import { HIDDEN } from '@/lib/core/model/redact'
import { formatYaml } from '@/lib/core/model/yaml'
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
  const text = manifests.map((object) => formatYaml(JSON.parse(JSON.stringify(object), restore))).join('---\n')
  return text.includes(HIDDEN)
    ? `# Secret values are left out. Replace each ${HIDDEN} before you apply this.\n${text}`
    : text
}
