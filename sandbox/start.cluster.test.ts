import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { DIALS_CONFIG_MAP, SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import { CONFIG_MAP, connect, DEPLOYMENT, eventually, ingressType, POD, SERVICE } from '@/test/cluster'
import { belongsTo, recordedPids } from './control-plane/claim'
import { startSandbox } from './start'

// Every other version is a further download: TRIMTAB_TEST_VERSIONS=1.22.4,1.25.3,1.29.4 covers them.
const OTHER_VERSIONS = (process.env.TRIMTAB_TEST_VERSIONS ?? '1.18.8').split(',')

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'trimtab-start-'))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
  return dir
}

function node(...args: string[]) {
  const child = spawn(process.execPath, args, { stdio: 'ignore' })
  onTestFinished(() => void child.kill('SIGKILL'))
  return child
}

/** Runs the command until its supervisor, etcd and API server exist. */
async function command(dir: string) {
  const child = node('--import', 'tsx', 'sandbox/cli.ts', dir, '--no-seed')
  await eventually(() => recordedPids(dir).length >= 3)
  const pids = recordedPids(dir)
  const alive = () => pids.filter((pid) => belongsTo(dir, pid))
  expect(alive()).toEqual(pids)
  return { child, pids, alive }
}

test('a folder in use is refused, and kill -9 leaves nothing', async () => {
  const dir = folder()
  const { child, pids, alive } = await command(dir)
  await expect(startSandbox({ dir })).rejects.toThrow(`A sandbox is already running in ${dir}`)
  expect(alive()).toEqual(pids)
  child.kill('SIGKILL')
  await expect.poll(alive).toEqual([])
  expect(existsSync(join(dir, 'kubeconfig'))).toBe(false)
})

test('an unknown version is refused', async () => {
  await expect(startSandbox({ dir: folder(), version: '1.2' })).rejects.toThrow('Choose one of 1.34.3')
})

test(
  'a start ends the leftovers of a killed supervisor, and the version dial reseeds in place',
  { timeout: 900_000 },
  async () => {
    const dir = folder()
    const { child, pids, alive } = await command(dir)
    // Stopped first, so that it cannot clean up after its supervisor.
    child.kill('SIGSTOP')
    process.kill(pids[0]!, 'SIGKILL')
    child.kill('SIGKILL')
    await expect.poll(alive).toEqual(pids.slice(1))
    const bystander = node('-e', 'setInterval(() => {}, 1000)')
    appendFileSync(join(dir, 'pids'), `${bystander.pid}\n`)

    const sandbox = await startSandbox({ dir, pace: 'fast' })
    onTestFinished(sandbox.stop)
    expect(alive()).toEqual([])
    expect(bystander.signalCode).toBeNull()

    const cluster = connect(sandbox.kubeconfig)
    const dial = { ...CONFIG_MAP, namespace: SANDBOX_NAMESPACE, name: DIALS_CONFIG_MAP }
    await cluster.patch(dial, { data: { version: '0.1' } })
    await expect
      .poll(() => cluster.get(dial))
      .toMatchObject({ data: { version: '1.34.3', error: expect.stringContaining('0.1') } })
    for (const version of OTHER_VERSIONS) {
      await cluster.patch(dial, { data: { version } })
      await eventually(async () => (await cluster.get(dial)).data.running === version, 600_000)
      const { major, minor } = await cluster.request('GET', '/version')
      expect(version).toContain(`${major}.${parseInt(minor)}.`)
      await expectSeedToWork(cluster, version)
    }
    const last = recordedPids(dir)
    await sandbox.stop()
    expect(last.filter((pid) => belongsTo(dir, pid))).toEqual([])
  },
)

async function expectSeedToWork(cluster: ReturnType<typeof connect>, version: string) {
  const app = (namespace: string, name: string) => ({ ...DEPLOYMENT, namespace, name })
  await cluster.setDials(app('shop', 'checkout'), { load: 200 })
  await cluster.ready(app('awx', 'awx-task'), 1)
  await cluster.ready(app('awx-legacy', 'awx-legacy-web'), 1)
  await cluster.ready(app('tower', 'tower-tower-task'), 1)
  await cluster.ready(app('storage', 'noobaa-endpoint'), 1)
  await cluster.ready({ ...app('shop', 'cache'), kind: 'StatefulSet' }, 2)
  await cluster.ready(app('shop', 'checkout'), 3)
  const addresses = async (object: any) => (await cluster.get(object)).status.loadBalancer.ingress
  await expect.poll(() => addresses({ ...SERVICE, namespace: 'shop', name: 'payments' })).toHaveLength(1)
  await expect.poll(() => addresses({ ...ingressType(version), namespace: 'shop', name: 'storefront' })).toHaveLength(1)
  const log = `${await cluster.path({ ...POD, namespace: 'shop', name: 'cache-0' })}/log`
  expect(await cluster.request('GET', log)).toContain('Starting redis:7')
}
