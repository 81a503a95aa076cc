import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { METRICS_APIS } from './mistakes'
import type { MetricType } from './spec'

const MAX_NAMES = 500

/** A metrics API lists each metric as a resource: `pods/NAME`, `services/NAME`, or a bare name if external. */
function listMetricResources(facts: Facts, group: string): string[] {
  const version = ifReadable(
    facts.path<{ preferredVersion?: { groupVersion: string } }>(`/apis/${group}`),
  )?.preferredVersion
  const index = version && ifReadable(facts.path<{ resources?: { name: string }[] }>(`/apis/${version.groupVersion}`))
  return index?.resources?.map(({ name }) => name) ?? []
}

/** The names to suggest for each type of metric. */
export function metricNames(facts: Facts): Record<MetricType, string[]> {
  const tidy = (names: string[]): string[] =>
    [...new Set(names.map((name) => name.slice(name.indexOf('/') + 1)))].sort().slice(0, MAX_NAMES)
  const custom = listMetricResources(facts, METRICS_APIS.Pods)
  return {
    Resource: ['cpu', 'memory'],
    ContainerResource: ['cpu', 'memory'],
    Pods: tidy(custom.filter((name) => name.startsWith('pods/'))),
    Object: tidy(custom.filter((name) => !name.startsWith('pods/'))),
    External: tidy(listMetricResources(facts, METRICS_APIS.External)),
  }
}
