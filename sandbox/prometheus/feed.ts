import { setTimeout as sleep } from 'node:timers/promises'
import type { Pod } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { POD } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { examplePasts } from './example-pasts'
import { CPU, MEMORY } from './past'
import { remoteWrite, type Series } from './remote-write'

const EVERY = 60

interface PodMetrics {
  metadata: { namespace: string; name: string }
  containers: { name: string; usage: Record<string, string> }[]
}

/** Plays cAdvisor, and kube-state-metrics' restarts. `used` holds each container's CPU counter. */
async function scrape({ api }: World, used: Map<string, number>): Promise<Series[]> {
  const seconds = Date.now() / 1000
  const { items } = await api.request<{ items: PodMetrics[] }>('GET', '/apis/metrics.k8s.io/v1beta1/pods')
  const point = (
    __name__: string,
    { namespace = '', name }: Pod['metadata'],
    container: string,
    value: number,
  ): Series => ({
    labels: { __name__, namespace, pod: name, container },
    samples: [[seconds, value]],
  })
  const before = new Map(used)
  used.clear()
  const usage = items.flatMap(({ metadata, containers }) =>
    containers.flatMap(({ name, usage: { cpu, memory } }) => {
      const key = `${metadata.namespace}/${metadata.name}/${name}`
      used.set(key, (before.get(key) ?? 0) + parseQuantity(cpu)! * EVERY)
      return [point(CPU, metadata, name, used.get(key)!), point(MEMORY, metadata, name, parseQuantity(memory)!)]
    }),
  )
  const restarts = (await api.list<Pod>(POD)).flatMap(({ metadata, status }) =>
    (status?.containerStatuses ?? []).map(({ name, restartCount }) =>
      point('kube_pod_container_status_restarts_total', metadata, name, restartCount),
    ),
  )
  return [...usage, ...restarts]
}

/** Gives Prometheus the examples' synthetic past, and from then on what the sandbox's pods use. */
export async function feedPrometheus(world: World, url: string): Promise<void> {
  const { signal } = world
  for (const past of examplePasts(Math.floor(Date.now() / 1000))) await remoteWrite(url, past)
  const used = new Map<string, number>()
  void (async () => {
    // The first scrape waits for the pods to start.
    for (let seconds = 15; await sleep(seconds * 1000, true, { signal }).catch(() => false); seconds = EVERY) {
      await scrape(world, used)
        .then((series) => remoteWrite(url, series))
        .catch((error: unknown) => signal.aborted || console.error(error))
    }
  })()
}
