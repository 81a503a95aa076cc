import { escapePattern, type Measured } from './measured'

/** In seconds. */
export interface Resolution {
  step: number
  /** The shortest window that surely holds two scrapes. */
  window: number
}

const CPU = 'container_cpu_usage_seconds_total'
const MEMORY = 'container_memory_working_set_bytes'
const REPLICAS: Record<string, [metric: string, label: string]> = {
  Deployment: ['kube_deployment_status_replicas', 'deployment'],
  StatefulSet: ['kube_statefulset_status_replicas', 'statefulset'],
  DaemonSet: ['kube_daemonset_status_current_number_scheduled', 'daemonset'],
}

/** JSON's escapes are all PromQL's too. */
function matcher(label: string, operator: string, value: string): string {
  return label + operator + JSON.stringify(value)
}

/** A restart or a second scraper gives one container several series at once. Only the largest counts. */
function once(expression: string): string {
  return `max by (pod, container) (${expression})`
}

/** All the PromQL that Trimtab sends. Each answer has a series for each container at most, however many pods there were. */
export class Queries {
  private readonly place: string[]
  private readonly own: string[]

  constructor(
    private readonly measured: Measured,
    labels: Record<string, string> = {},
  ) {
    const { namespace, pods, otherPods, containers } = measured
    this.place = [...Object.entries(labels), ['namespace', namespace] as const].map(([label, value]) =>
      matcher(label, '=', value),
    )
    this.own = [
      ...this.place,
      matcher('pod', '=~', pods),
      ...(otherPods ? [matcher('pod', '!~', otherPods)] : []),
      // By name, which leaves out the pause container and the pod's own total.
      matcher('container', '=~', containers.map(({ name }) => escapePattern(name)).join('|') || '-'),
    ]
  }

  private series(metric: string, ...more: string[]): string {
    return `${metric}{${[...this.own, ...more].join(',')}}`
  }

  private rate(metric: string, { step, window }: Resolution): string {
    return once(`sum without (cpu) (rate(${this.series(metric)}[${Math.max(step, window)}s]))`)
  }

  /** Has an answer if this server scrapes the namespace's containers. */
  probe(): string {
    return `count(count_over_time(${CPU}{${this.place.join(',')}}[1h]))`
  }

  scrapesInAnHour(): string {
    return `max(count_over_time(${this.series(CPU)}[1h]))`
  }

  /** Cores, summed over the pods or of the busiest. */
  cpu(resolution: Resolution, over: 'sum' | 'max' = 'sum'): string {
    return `${over} by (container) (${this.rate(CPU, resolution)})`
  }

  /** The peak of the fullest pod in each step, so that no scrape is missed. */
  memory({ step, window }: Resolution): string {
    return `max by (container) (max_over_time(${this.series(MEMORY)}[${Math.max(step, window)}s]))`
  }

  /** cAdvisor's series linger for minutes after their pod, so a pod counts by the share of scrapes that saw it. */
  pods({ window }: Resolution): string {
    const scrapes = `max by (pod) (count_over_time(${this.series(CPU)}[${window}s]))`
    const seen = `round(sum(${scrapes}) / max(${scrapes}))`
    const { kind, metadata } = this.measured.workload
    if (!REPLICAS[kind]) return seen
    const [metric, label] = REPLICAS[kind]
    return `max(${metric}{${[...this.place, matcher(label, '=', metadata.name)].join(',')}}) or ${seen}`
  }

  /** In each step. Without kube-state-metrics, a container that restarts often in one step counts once. */
  restarts({ step }: Resolution): string {
    const moved = (metric: string, operator: string): string =>
      `${once(`max_over_time(${this.series(metric)}[${step}s])`)} ${operator} ${once(`${this.series(metric)} offset ${step}s`)}`
    const counted = `sum(clamp_min(${moved('kube_pod_container_status_restarts_total', '-')}, 0))`
    return `${counted} or sum(${moved('container_start_time_seconds', '> bool')})`
  }

  /** One pod's, by resource. */
  sizes(side: 'requests' | 'limits'): string {
    const series = this.series(`kube_pod_container_resource_${side}`, 'resource=~"cpu|memory"')
    return `sum by (resource) (max by (container, resource) (${series}))`
  }

  /** The share of scheduling periods in which each container met its CPU limit. */
  throttled(resolution: Resolution): string {
    const periods = (metric: string): string => `sum by (container) (${this.rate(metric, resolution)})`
    return `${periods('container_cpu_cfs_throttled_periods_total')} / ${periods('container_cpu_cfs_periods_total')}`
  }

  /** Has a series for each container that was killed for memory. */
  oomKills({ step }: Resolution): string {
    return [
      this.series('kube_pod_container_status_last_terminated_reason', 'reason="OOMKilled"'),
      this.series('container_oom_events_total'),
    ]
      .map((series) => `max by (container) (max_over_time(${series}[${step}s])) > 0`)
      .join(' or ')
  }
}
