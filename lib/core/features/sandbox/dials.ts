import { z } from 'zod'

/**
 * The sandbox's dials. The portal writes them to a ConfigMap of this name, and the stand-ins read them there: a key
 * per workload (see `dialKey`) in the workload's namespace, and the key `version` in SANDBOX_NAMESPACE.
 */
export const DIALS_CONFIG_MAP = 'sandbox-dials'
export const SANDBOX_NAMESPACE = 'trimtab-sandbox'

export const SANDBOX_VERSIONS = ['1.34.3', '1.29.4', '1.25.3', '1.22.4', '1.18.8'] as const

export const FAULTS = [
  'out-of-memory',
  'crash-loop',
  'image-pull',
  'unschedulable',
  'failing-probe',
  'missing-secret',
  'missing-config-map',
  'quota',
  'pod-security',
  'unbound-volume',
  'eviction',
  'stuck-rollout',
  'operator-failure',
  'log-flood',
] as const

export const workloadDialsSchema = z.strictObject({
  /** The work to share among the pods, in percent of one pod's CPU request: 400 keeps four pods at 100%. */
  load: z.number().min(0).max(100_000).optional(),
  fault: z.enum(FAULTS).optional(),
})

export type WorkloadDials = z.infer<typeof workloadDialsSchema>

/** The value under this key is a WorkloadDials as JSON. */
export function dialKey(workload: { kind: string; name: string }): string {
  return `${workload.kind.toLowerCase()}.${workload.name}`
}
