import { parseStoredJson } from '@/lib/core/model/annotations'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { CONFIG_MAP } from '@/lib/core/model/kinds'
import { resolveResource, type Target } from '@/lib/core/model/target'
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
  const { data } = ifReadable(facts.get(CONFIG_MAP, namespace, DIALS_CONFIG_MAP)) ?? {}
  return {
    dials:
      parseStoredJson(data?.[dialKey({ kind: resolveResource(facts, target).kind, name })], workloadDialsSchema) ?? {},
    allowed: facts.can({ verb: 'patch', kind: CONFIG_MAP, namespace, name: DIALS_CONFIG_MAP }),
    version: SANDBOX_VERSIONS.find((version) => version.startsWith(`1.${facts.minor}.`)),
    versionError: data?.error,
  }
}
