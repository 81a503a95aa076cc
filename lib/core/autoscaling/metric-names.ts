import type { Facts } from '@/lib/core/kube/facts'
import { METRICS_APIS } from './mistakes'
import type { MetricType } from './spec'

const MAX_NAMES = 500

/** A metrics API lists each metric as a resource: `pods/NAME`, `services/NAME`, or a bare name if external. */
function resourcesOf(facts: Facts, group: string): string[] {
  const version = facts.path<{ preferredVersion?: { groupVersion: string } }>(`/apis/${group}`).value?.preferredVersion
  const index = version && facts.path<{ resources?: { name: string }[] }>(`/apis/${version.groupVersion}`).value
  return index?.resources?.map(({ name }) => name) ?? []
}

/** The names to suggest for each type of metric. */
export function metricNames(facts: Facts): Record<MetricType, string[]> {
  const tidy = (names: string[]): string[] =>
    [...new Set(names.map((name) => name.slice(name.indexOf('/') + 1)))].sort().slice(0, MAX_NAMES)
  const custom = resourcesOf(facts, METRICS_APIS.Pods)
  return {
    Resource: ['cpu', 'memory'],
    ContainerResource: ['cpu', 'memory'],
    Pods: tidy(custom.filter((name) => name.startsWith('pods/'))),
    Object: tidy(custom.filter((name) => !name.startsWith('pods/'))),
    External: tidy(resourcesOf(facts, METRICS_APIS.External)),
  }
}
