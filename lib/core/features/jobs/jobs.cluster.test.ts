import { describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, manifest, quota } from '@/test/cluster'
import { gitScene, toYaml } from '@/test/gitops'
import { cronJob } from '@/test/workloads'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

describe.concurrent('CronJobs and Jobs', () => {
  it('a run by hand is followed to its end, and a failed one shows its cause', async () => {
    const report = await cluster.create(cronJob(await cluster.namespace(), 'report'))
    const intent = { type: 'run-now', target: targetOf(report) }
    await portal.change(intent)
    await cluster.setDials(report, { fault: 'out-of-memory' })
    expect((await portal.change(intent, 'blocked')).message).toContain('The run failed')
    expect((await portal.view('jobs', report)).runs).toMatchObject([
      { job: { name: 'report-manual-2' }, state: 'failed', cause: 'Container app ran out of memory.', hasPods: true },
      { job: { name: 'report-manual-1' }, state: 'succeeded', manual: true, cause: undefined },
    ])
  })

  it('a run that cannot start says why, and a second beside it needs consent', async () => {
    const ns = await cluster.namespace()
    const limit = await cluster.create(quota(ns, { pods: '0' }))
    await eventually(async () => (await cluster.get(limit)).status.hard?.pods === '0')
    const report = await cluster.create(cronJob(ns, 'report', { concurrencyPolicy: 'Forbid' }))
    const intent = { type: 'run-now', target: targetOf(report) }
    await portal.apply(intent)
    await eventually(async () =>
      expect((await portal.view('jobs', report)).runs).toMatchObject([
        { state: 'running', cause: expect.stringContaining('exceeded quota') },
      ]),
    )
    await expect(portal.apply(intent)).rejects.toMatchObject({ code: 'needs-consent' })
  })

  it('stopping several apps suspends the CronJobs, and undo leaves suspended one that was', async () => {
    const ns = await cluster.namespace()
    const made = [cronJob(ns, 'due'), cronJob(ns, 'off', { suspend: true }), deployment(ns, 'web')]
    const apps = await Promise.all(made.map((one) => cluster.create(one)))
    const suspended = () => Promise.all(apps.slice(0, 2).map(async (one) => (await cluster.get(one)).spec.suspend))
    const intents = apps.map((one) => ({ type: 'stop', target: targetOf(one) }))
    const night = await portal.change({ type: 'set', name: 'Night', intents })
    expect(await suspended()).toEqual([true, true])
    await portal.undo(night)
    expect(await suspended()).toEqual([false, true])
    await expect(portal.review({ type: 'suspend', target: targetOf(apps[2]) })).rejects.toMatchObject({ status: 400 })
  })

  it('a suspended Job runs once it is resumed', async () => {
    const ns = await cluster.namespace()
    const spec = { ...cronJob(ns, 'once').spec.jobTemplate.spec, suspend: true }
    const job = await cluster.create(manifest({ apiVersion: 'batch/v1', kind: 'Job' }, ns, 'once', { spec }))
    await eventually(async () => (await cluster.get(job)).status.conditions?.[0].type === 'Suspended')
    await portal.change({ type: 'resume', target: targetOf(job) })
    await eventually(async () =>
      expect(await portal.view('jobs', job)).toMatchObject({ runs: [{ state: 'succeeded' }], toggle: undefined }),
    )
  })
})

it('a CronJob from Git is suspended there, and run in the cluster', async (context) => {
  const files = { 'prod/report.yaml': toYaml(cronJob('', 'report')) }
  const { ns, change, git } = await gitScene(context, { files })
  const target = targetOf(cronJob(ns, 'report'))
  await change({ type: 'suspend', target, via: 'git' })
  expect(await git('show', 'HEAD:prod/report.yaml')).toContain('suspend: true')
  expect((await change({ type: 'run-now', target })).warnings).toEqual([])
  expect(await git('rev-list', '--count', 'HEAD')).toBe('2\n')
})
