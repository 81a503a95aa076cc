import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { DEPLOYMENT, NAMESPACE } from '@/sandbox/kube/types'
import { report, spread } from './figures'
import type { Rig } from './rig'
import { startServer, until } from './server'

const [SCHEDULES, NAMESPACES] = [1000, 100]
const MINUTE_MS = 60_000

/** Schedules of one app each, ten to a namespace, that all fall due in the same minute. */
export async function measureSchedules({ kubeconfig, dir, api }: Rig): Promise<void> {
  const server = await startServer(kubeconfig, join(dir, 'schedules'))
  const each = (count: number, work: (index: number) => Promise<unknown>): Promise<unknown> =>
    pLimit(8).map(Array(count).keys(), work)
  const appAt = (index: number): { namespace: string; name: string } => ({
    namespace: `nights-${index % NAMESPACES}`,
    name: `app-${index}`,
  })
  await each(NAMESPACES, (index) => api.create({ ...NAMESPACE, metadata: { name: appAt(index).namespace } }))
  const labels = { app: 'sleeper' }
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }] } }
  const spec = { replicas: 2, selector: { matchLabels: labels }, template }
  await each(SCHEDULES, (index) => api.create({ ...DEPLOYMENT, metadata: { ...appAt(index), labels }, spec }))

  const due = Math.ceil(Date.now() / MINUTE_MS + 1.5) * MINUTE_MS
  const line = (time: number): string => `${new Date(time).getUTCMinutes()} ${new Date(time).getUTCHours()} * * *`
  await each(SCHEDULES, async (index) => {
    const { namespace, name } = appAt(index)
    const times = { timeZone: 'UTC', sleep: line(due), wake: line(due + 60 * MINUTE_MS) }
    const targets = [{ kind: 'Deployment', name }]
    const { status } = await server.api('/api/v1/schedules', { namespace, name, targets, ...times })
    if (status !== 200) throw new Error(`A schedule answered ${status}.`)
  })
  if (Date.now() > due) throw new Error('The schedules fell due before all were made.')
  await sleep(due - Date.now())

  const answers: number[] = []
  type Sleeper = { metadata: { generation: number }; spec: { replicas: number } }
  let apps: Sleeper[] = []
  await until(async () => {
    const began = performance.now()
    await server.api('/api/v1/schedules?namespace=nights-0')
    answers.push(performance.now() - began)
    apps = await api.list<Sleeper>(DEPLOYMENT, undefined, { labelSelector: 'app=sleeper' })
    return apps.every((app) => app.spec.replicas === 0)
  }, 2000)
  const twice = apps.filter(({ metadata }) => metadata.generation > 2).length
  report(
    '1,000 schedules due at once',
    `all asleep after ${((Date.now() - due) / 1000).toFixed(0)} s; ${twice} written twice`,
  )
  report('  a list of schedules meanwhile', spread(answers))
  await server.stop()
}
