import { alongside, cadvisorSeries, type Past } from './past'
import type { Series } from './remote-write'

const HOUR = 3600
const DAY = 24 * HOUR
const MIB = 2 ** 20

type Example = Pick<Past, 'namespace' | 'name' | 'kind'> & {
  container?: string
  millicores(seconds: number): number
  pods: number | ((millicores: number) => number)
  mebibytes(seconds: number): number
  /** Killed for memory this often, in seconds. */
  killedEvery?: number
}

/** From -1 to 1, and the same on every run. */
function wobble(seconds: number): number {
  return (Math.sin(seconds / 410) + Math.sin(seconds / 1370) + Math.sin(seconds / 9100)) / 3
}

/** From 0 at 02:00 UTC to 1 at 14:00. */
function daylight(seconds: number): number {
  return (1 - Math.cos((2 * Math.PI * (seconds - 2 * HOUR)) / DAY)) / 2
}

function isOfficeTime(seconds: number): boolean {
  const date = new Date(seconds * 1000)
  return date.getUTCDay() % 6 !== 0 && date.getUTCHours() >= 8 && date.getUTCHours() < 18
}

// Each peak of memory is at least what the running pods use, or the first scrape would change the advice.
const EXAMPLES: Example[] = [
  {
    namespace: 'shop',
    name: 'storefront',
    pods: 3,
    millicores: (at) => 25 + 215 * daylight(at) ** 3,
    mebibytes: (at) => 52 + 14 * daylight(at),
  },
  {
    namespace: 'shop',
    name: 'checkout',
    pods: (millicores) => Math.min(Math.max(Math.ceil(millicores / 70), 2), 10),
    millicores: (at) => 40 + 480 * daylight(at) ** 4,
    mebibytes: (at) => 70 + 12 * daylight(at),
  },
  { namespace: 'shop', name: 'payments', pods: 2, millicores: (at) => 22 + 14 * daylight(at), mebibytes: () => 64 },
  { namespace: 'shop', name: 'catalog', pods: 2, millicores: (at) => 145 + 15 * daylight(at), mebibytes: () => 104 },
  {
    namespace: 'shop',
    name: 'recommender',
    pods: 1,
    millicores: () => 70,
    mebibytes: (at) => 80 + (165 * (at % (3 * DAY))) / (3 * DAY),
    killedEvery: 3 * DAY,
  },
  {
    namespace: 'shop',
    name: 'cache',
    kind: 'StatefulSet',
    container: 'redis',
    pods: 2,
    millicores: () => 36,
    mebibytes: () => 120,
  },
  {
    namespace: 'team-a',
    name: 'reports',
    pods: 2,
    millicores: (at) => (isOfficeTime(at) ? 150 : 6),
    mebibytes: () => 64,
  },
]

/** Two synthetic weeks of the example apps, which end at `now`. The label `synthetic` marks every series. */
export function examplePasts(now: number): Series[][] {
  const from = now - 14 * DAY
  return EXAMPLES.map(({ millicores, mebibytes, pods, killedEvery, container, ...place }) => {
    const load = (at: number): number => millicores(at) * (1 + 0.08 * wobble(at))
    const series = cadvisorSeries({
      ...place,
      container: container ?? place.name,
      from,
      to: now,
      every: 60,
      cores: (at) => load(at) / 1000,
      pods: (at) => (typeof pods === 'number' ? pods : pods(millicores(at))),
      memory: (at) => Math.round(mebibytes(at) * (1 + 0.03 * wobble(at)) * MIB),
    })
    const kills = (at: number): number => Math.floor(at / killedEvery!) - Math.floor(from / killedEvery!)
    const counters = killedEvery ? ['kube_pod_container_status_restarts_total', 'container_oom_events_total'] : []
    return [...series, ...counters.flatMap((__name__) => alongside(series, { __name__ }, kills))].map(
      ({ labels, samples }) => ({ labels: { ...labels, synthetic: 'true' }, samples }),
    )
  })
}
