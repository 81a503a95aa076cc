import { resourceOf, type Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { CONFIG_MAP } from '@/lib/core/kube/kinds'
import type { KubeObject } from '@/lib/core/kube/objects'
import { parseSaved } from '@/lib/core/kube/saved'
import { dialKey, DIALS_CONFIG_MAP, SANDBOX_VERSIONS, type WorkloadDials, workloadDialsSchema } from './dials'

export interface DialsView {
  dials: WorkloadDials
  allowed: boolean
  /** The Kubernetes version that runs. */
  version?: string
  versionError?: string
}

export function dialsView(facts: Facts, target: Target): DialsView {
  const { namespace, name } = target
  const { data } =
    facts.get<KubeObject & { data?: Record<string, string> }>(CONFIG_MAP, namespace, DIALS_CONFIG_MAP).value ?? {}
  return {
    dials: parseSaved(data?.[dialKey({ kind: resourceOf(facts, target).kind, name })], workloadDialsSchema) ?? {},
    allowed: facts.can({ verb: 'patch', kind: CONFIG_MAP, namespace, name: DIALS_CONFIG_MAP }),
    version: SANDBOX_VERSIONS.find((version) => version.startsWith(`1.${facts.minor}.`)),
    versionError: data?.error,
  }
}
