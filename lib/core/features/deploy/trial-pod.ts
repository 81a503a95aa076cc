import type { KubeObject, PodTemplate, Workload } from '@/lib/core/model/objects'

/** A pod as the workload's controller would make it, for admission to judge. */
export function trialPod({ metadata: { namespace, name }, spec }: Workload, template: PodTemplate): KubeObject {
  const claims = (spec?.volumeClaimTemplates ?? []).map(({ metadata }) => ({
    name: metadata?.name,
    persistentVolumeClaim: { claimName: `${metadata?.name}-${name}-0` },
  }))
  const volumes = [...(template.spec?.volumes ?? []), ...claims]
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...template.metadata, namespace, name: `${name.slice(0, 48).replace(/[.-]+$/, '')}-trimtab-trial` },
    spec: { ...template.spec, ...(volumes.length > 0 && { volumes }) },
  }
}
