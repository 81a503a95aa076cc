import type { Series } from './remote-write'

export const CPU = 'container_cpu_usage_seconds_total'
export const MEMORY = 'container_memory_working_set_bytes'

/** A made-up past of a workload with one container. Times are in seconds since 1970. */
export interface Past {
  kind?: string
  namespace: string
  name: string
  container: string
  from: number
  to: number
  /** The time between scrapes. */
  every: number
  /** Summed over the pods, from this scrape to the next. */
  cores(seconds: number): number
  pods(seconds: number): number
  /** Each pod's bytes. */
  memory(seconds: number): number
  /** A Deployment's pods are all replaced when this number changes. */
  revision?(seconds: number): number
}

const LETTERS = 'bcdfghjklmnpqrstvwxz2456789'

function letters(number: number, length: number): string {
  return Array.from(
    { length },
    (_, place) => LETTERS[Math.floor(number / LETTERS.length ** place) % LETTERS.length],
  ).join('')
}

/** The series that cAdvisor would have given, with pods that come and go. */
export function cadvisorSeries(past: Past): Series[] {
  const { kind, namespace, name, container, from, to, every } = past
  const all: Series[] = []
  const running: { used: number; cpu: Series; memory: Series }[] = []
  let revision = 0
  for (let seconds = from; seconds <= to; seconds += every) {
    for (const { used, cpu } of running) cpu.samples.push([seconds, used])
    const [count, latest] = [past.pods(seconds), past.revision?.(seconds) ?? 0]
    running.splice(latest === revision ? count : 0)
    revision = latest
    while (running.length < count) {
      const suffix =
        kind === 'StatefulSet'
          ? running.length
          : `${letters((revision + 1) * 2_654_435_761, 7)}-${letters(all.length * 7919, 5)}`
      const labels = { namespace, pod: `${name}-${suffix}`, container, id: `/made-up/${all.length}` }
      const cpu: Series = { labels: { ...labels, __name__: CPU }, samples: [[seconds, 0]] }
      const memory: Series = { labels: { ...labels, __name__: MEMORY }, samples: [] }
      running.push({ used: 0, cpu, memory })
      all.push(cpu, memory)
    }
    const [cores, bytes] = [past.cores(seconds), past.memory(seconds)]
    for (const pod of running) {
      pod.used += (cores * every) / count
      pod.memory.samples.push([seconds, bytes])
    }
  }
  return all
}

/** Another metric of the same containers, wherever they have a reading of memory. */
export function alongside(all: Series[], labels: Series['labels'], value: (seconds: number) => number): Series[] {
  return all
    .filter((series) => series.labels.__name__ === MEMORY)
    .map((series) => ({
      labels: { ...series.labels, ...labels },
      samples: series.samples.map(([seconds]) => [seconds, value(seconds)]),
    }))
}
