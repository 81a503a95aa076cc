import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { repeat, report, spread } from './figures'
import type { Rig } from './rig'
import { startServer } from './server'

const RECORDS = 20_000
const UNFINISHED = 60

function scale(index: number): object {
  const target = { kind: 'Deployment', namespace: 'default', name: `stuck-${index}` }
  return { type: 'scale', target, replicas: 2 }
}

/** Someone else's review, beside a full history and many changes that never end: this cluster has no controllers. */
export async function measureHistory({ kubeconfig, dir, api }: Rig): Promise<void> {
  const stateDir = join(dir, 'history')
  const server = await startServer(kubeconfig, stateDir)
  const labels = { app: 'stuck' }
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }] } }
  await repeat(UNFINISHED + 1, (index) =>
    api.create({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { namespace: 'default', name: `stuck-${index}` },
      spec: { selector: { matchLabels: labels }, template },
    }),
  )
  const reviews = (): Promise<number[]> =>
    repeat(30, async () => {
      await sleep(100)
      const began = performance.now()
      const { status } = await server.api('/api/v1/changes?dryRun=true', scale(UNFINISHED))
      if (status !== 200) throw new Error(`A review answered ${status}.`)
      return performance.now() - began
    })
  const alone = await reviews()
  const { id } = (await server.api('/api/v1/changes', scale(0))).body
  const fileOf = (name: string): string => join(stateDir, 'changes', `${name}.json`)
  const record = {
    ...JSON.parse(readFileSync(fileOf(id), 'utf8')),
    state: 'done',
    runner: undefined,
    followUntil: undefined,
  }
  for (let index = UNFINISHED; index < RECORDS; index++) {
    const plannedAt = Date.now() - index * 60_000
    writeFileSync(
      fileOf(`copy-${index}`),
      JSON.stringify({ ...record, createdAt: new Date(plannedAt), plannedAt, appliedAt: plannedAt }),
    )
  }
  await server.api('/api/v1/changes?namespace=none')
  await Promise.all(
    Array.from({ length: UNFINISHED - 1 }, (_, index) => server.api('/api/v1/changes', scale(index + 1))),
  )
  await sleep(2000)
  report('A review, on an idle server', spread(alone))
  report(
    `  beside ${UNFINISHED} unfinished changes`,
    `${spread(await reviews())}, with ${RECORDS.toLocaleString('en')} records`,
  )
  await server.stop()
}
