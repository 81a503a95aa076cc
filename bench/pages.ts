import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { megabytes, repeat, report, spread } from './figures'
import { firstRows, type Rig } from './rig'
import { type Server, startServer } from './server'
import { Tab } from './tab'

const APPS = 5000
const CHANGES = 10_000

/** Copies one real change's record under other names. */
async function fillHistory(server: Server, folder: string): Promise<void> {
  const intent = {
    type: 'scale',
    target: { kind: 'Deployment', namespace: 'team-000', name: 'app-00000' },
    replicas: 30,
  }
  const { id } = (await server.api('/api/v1/changes', { ...intent, replicas: 31 })).body
  await server.api('/api/v1/changes', intent)
  await sleep(1000)
  const record = {
    ...JSON.parse(readFileSync(join(folder, `${id}.json`), 'utf8')),
    state: 'done',
    runner: undefined,
    followUntil: undefined,
  }
  for (let index = 2; index < CHANGES; index++) {
    const copy = JSON.stringify({ ...record, id: `copy-${index}`, createdAt: new Date(Date.now() - index * 60_000) })
    writeFileSync(
      join(folder, `copy-${index}.json`),
      copy.replaceAll('app-00000', `app-${String(index % APPS).padStart(5, '0')}`),
    )
  }
}

async function measurePage(rig: Rig, server: Server, path: string, rows: number, name: string): Promise<void> {
  const tab = await Tab.open(rig.browser, server, path)
  const cold = await tab.firstRow()
  await tab.counts(rows)
  const warm = await firstRows(rig, server, path)
  const filtered = await repeat(rig.runs, (run) => tab.filter(`app-0400${run}`, new RegExp(`app-0400${run}`)))
  const figures = `first row ${spread(warm)}, cold ${Math.round(cold)} ms; filter ${spread(filtered)}; tab ${megabytes(await tab.heap())}`
  report(`${rows.toLocaleString('en')} ${name}`, figures)
  await tab.close()
}

export async function measurePages(rig: Rig): Promise<void> {
  await rig.filler.fillApps(APPS)
  const stateDir = join(rig.dir, 'state')
  mkdirSync(stateDir)
  const server = await startServer(rig.kubeconfig, stateDir)
  await fillHistory(server, join(stateDir, 'changes'))
  await measurePage(rig, server, '/changes', CHANGES, 'changes')
  await measurePage(rig, server, '/', APPS, 'apps')
  await server.stop()
}
