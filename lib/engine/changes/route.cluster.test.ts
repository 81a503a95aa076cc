import { describe, expect, test } from 'vitest'
import { intentSchema } from '@/lib/core/registry'
import { actAs } from '@/lib/engine/caller'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { portalFor, targetOf } from '@/test/changes'
import { AWX, awx, connect, DEPLOYMENT, deployment, eventually, hpa, ROUTE, SERVICE } from '@/test/cluster'
import { ingress } from '@/test/exposure'
import { CHART } from '@/test/git-sources'
import { FILES, gitScene, toYaml } from '@/test/gitops'

const cluster = connect()
const OVERLAY = 'prod/kustomization.yaml'
const WEB_CHART = {
  ...CHART,
  'chart/templates/web.yaml': toYaml(deployment('', 'web')).replace('replicas: 1', 'replicas: {{ .Values.size }}'),
}

describe.concurrent('a push', () => {
  test('changes one line, is followed to the pods, and is undone by a new commit', async (context) => {
    const { url, target, review, change, undo, scale, git, count } = await gitScene(context)
    const { steps, warnings, via } = await review(scale(2))
    expect([via, warnings]).toEqual(['git', []])
    expect(steps).toMatchObject([
      { verified: true, source: { repository: url, branch: 'main', files: [{ path: OVERLAY, line: 5 }] } },
    ])
    expect(steps[0].source!.files[0].diff).toContain('-    count: 1 # quiet at night\n+    count: 2 # quiet at night')
    const done = await change(scale(2))
    expect((await cluster.get(target)).status.readyReplicas).toBe(2)
    await undo(done)
    expect(await count()).toBe(1)
    expect(await git('show', `HEAD:${OVERLAY}`)).toBe(FILES[OVERLAY])
    expect(await git('rev-list', '--count', 'HEAD')).toBe('3\n')
  })

  test('stops, starts and restarts an app of Flux', async (context) => {
    const { target, change, git, count } = await gitScene(context, { flux: true })
    await change({ type: 'stop', target })
    expect(await git('show', `HEAD:${OVERLAY}`)).toContain('count: 0')
    await change({ type: 'start', target })
    expect(await count()).toBe(1)
    expect((await change({ type: 'restart', target })).warnings).toEqual([])
    expect(await git('diff', 'HEAD~2')).toBe('')
  })

  test('flips a Service, swaps its entry point, and takes both back', async (context) => {
    const { ns, change, undo, git, commit, synced } = await gitScene(context)
    const [door, target] = [ingress(ns, 'web'), { ...SERVICE, namespace: ns, name: 'web' }]
    await commit({
      'prod/ingress.yaml': toYaml(door).replaceAll('shop', 'web'),
      [OVERLAY]: FILES[OVERLAY].replace('base\n', 'base\n  - ingress.yaml\n'),
    })
    await synced()
    const flipped = await change({ type: 'service-type', target, to: 'NodePort' })
    expect(await git('show')).toContain('NodePort')
    await undo(flipped)
    expect((await cluster.get(target)).spec.type).toBe('ClusterIP')
    const swapped = await change({ type: 'entry-point', target: targetOf(door), to: 'Route' })
    expect(await git('show')).toMatch(/-kind: Ingress[^]*\+kind: Route/)
    expect(await cluster.find(door)).toBeUndefined()
    await undo(swapped)
    expect(await cluster.list(ROUTE, ns)).toEqual([])
    expect(await git('show')).toContain('+kind: Ingress')
  })

  test('adds an autoscaler, takes the count out of its way, and removes it again', async (context) => {
    const files = { ...FILES, 'base/web.yaml': FILES['base/web.yaml'].replace('  replicas: 1\n', '') }
    const { ns, target, change, git, count } = await gitScene(context, { files })
    const { scaleTargetRef, ...spec } = { ...hpa(ns, 'web').spec, minReplicas: 2 }
    const { steps, warnings } = await change({ type: 'autoscale', target, spec })
    expect(steps.map(({ verb, writer }) => `${verb} ${writer}`)).toEqual(['create git', 'patch git'])
    expect(warnings.map(({ code }) => code)).not.toContain('argo-cd')
    expect(await git('show')).toContain('+kind: HorizontalPodAutoscaler')
    await cluster.ready(target, 2)
    await change({ type: 'autoscale', target, spec: null })
    expect(await cluster.find(hpa(ns, 'web'))).toBeUndefined()
    expect(await count()).toBe(2)
  })

  test('deploys into a watched folder without its secret, configures the app, and removes it', async (context) => {
    const { ns, holder, review, change, git } = await gitScene(context)
    const values = { image: 'registry.example.com/jobs:1', replicas: 1, secrets: { KEY: 'hunter2-hunter2' } }
    const deploy = { type: 'deploy', namespace: ns, template: 'worker', name: 'jobs', values }
    expect((await review(deploy)).homes).toMatchObject([{ holder: targetOf(holder) }])
    await change({ ...deploy, into: targetOf(holder) })
    expect(await git('show')).toContain('registry.example.com/jobs:1')
    const target = { ...DEPLOYMENT, namespace: ns, name: 'jobs' }
    await change({ type: 'configure', target, settings: { image: 'registry.example.com/jobs:2' } })
    expect(await git('show')).toContain('jobs:2')
    await change({ type: 'remove', target })
    expect(await cluster.find(target)).toBeUndefined()
    expect(await git('diff', 'HEAD~3')).toBe('')
    expect(await git('log', '-p')).not.toMatch(/hunter2|aHVudGVy/)
  })

  test('ends at spec.web_replicas for AWX under Argo CD', async (context) => {
    const { ns, change, git } = await gitScene(context, {
      files: { 'prod/awx.yaml': toYaml(awx('', 'awx', { spec: { replicas: 1 } })) },
    })
    const web = await cluster.ready({ ...DEPLOYMENT, namespace: ns, name: 'awx-web' })
    await change({ type: 'scale', target: targetOf(web), replicas: 2 })
    expect(await git('show')).toContain('+  web_replicas: 2')
    expect((await cluster.get({ ...AWX, namespace: ns, name: 'awx' })).spec.web_replicas).toBe(2)
  })

  test('says that it waits for a manual sync, and goes on after it', async (context) => {
    const source = { path: 'chart', helm: { valueFiles: ['../prod/values.yaml'] } }
    const files = { ...WEB_CHART, 'prod/values.yaml': 'size: 1\n' }
    const { holder, apply, scale, reaches, count } = await gitScene(context, { files, source })
    await cluster.patch(holder, { spec: { syncPolicy: null } })
    const change = await apply(scale(2))
    expect(change.steps[0].source!.files[0].path).toBe('prod/values.yaml')
    await eventually(async () => expect((await reaches(change, 'converging')).message).toMatch(/a manual sync/))
    await cluster.patch(holder, { operation: { sync: {} } })
    await reaches(change)
    expect(await count()).toBe(2)
  })

  test('says that a sync failed, and goes on once it is mended', async (context) => {
    const { apply, scale, reaches, commit, git, synced } = await gitScene(context)
    await commit({
      'base/kustomization.yaml': 'resources:\n  - service.yaml\n  - web.yaml\n',
      'base/web.yaml': FILES['base/web.yaml'].replace('8080', '0'),
    })
    await synced()
    const change = await apply(scale(2))
    expect((await reaches(change, 'blocked')).message).toMatch(/^The sync of Argo CD application .* failed/)
    await git('status')
    await commit({ 'base/web.yaml': FILES['base/web.yaml'] })
    await reaches(change)
  })

  test('is a patch of the Application where a parameter outranks the files', async (context) => {
    const source = { path: 'chart', helm: { parameters: [{ name: 'size', value: '1' }] } }
    const { holder, change, undo, scale, git, count } = await gitScene(context, { files: WEB_CHART, source })
    const done = await change(scale(2))
    expect((await cluster.get(holder)).spec.source.helm.parameters).toEqual([{ name: 'size', value: '2' }])
    await undo(done)
    expect(await count()).toBe(1)
    expect(await git('rev-list', '--count', 'HEAD')).toBe('1\n')
  })

  test('via both holds a HelmRelease off until it has the commit, and is undone when its time is up', async (context) => {
    const spec = { driftDetection: { mode: 'enabled' } }
    const { holder, target, change, scale, reaches, clock, git } = await gitScene(context, {
      files: { ...WEB_CHART, 'prod/values.yaml': 'size: 1\n' },
      flux: 'release',
      spec,
    })
    const done = await change(scale(2, { via: 'both', for: '1h' }))
    await eventually(async () => !(await reaches(done)).holds)
    expect((await cluster.get(holder)).spec.driftDetection).toEqual(spec.driftDetection)
    expect(done.delivery).toMatchObject({ via: 'both', commits: [{ state: 'merged' }] })
    clock.advance(3_600_000)
    await cluster.ready(target, 1)
    expect(await git('diff', 'HEAD~2')).toBe('')
  })

  test('takes the right to write, and a copied mark reaches no file of another team', async (context) => {
    const { ns, target, engine, caller, scale, git } = await gitScene(context)
    const [own, user] = [await cluster.namespace(), `${ns}-other`]
    const grant = (where, verbs) =>
      cluster.grant({ kind: 'User', name: user }, where, [{ apiGroups: ['*'], resources: ['*'], verbs }])
    await Promise.all([grant(ns, ['get', 'list']), grant(own, ['*'])])
    const apply = (intent) => engine.apply(actAs({ user }, caller), { intent: intentSchema.parse(intent) })
    await expect(apply(scale(2))).rejects.toMatchObject({ status: 403 })

    const annotations = { 'argocd.argoproj.io/tracking-id': `${ns}:apps/Deployment:${own}/web` }
    await cluster.create(deployment(own, 'web', { replicas: 0, metadata: { annotations } }))
    const forged = scale(2, { via: 'git', target: { ...target, namespace: own } })
    await expect(apply(forged)).rejects.toMatchObject({ code: 'not-listed' })
    const into = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', namespace: 'argocd', name: ns }
    const deploy = {
      type: 'deploy',
      namespace: own,
      template: 'worker',
      name: 'jobs',
      values: { image: 'jobs:1' },
      into,
    }
    await expect(apply(deploy)).rejects.toMatchObject({ code: 'not-listed' })
    expect(await git('rev-list', '--count', 'HEAD')).toBe('1\n')
  })

  test('gives way to a live write, with its consent, where the app is pinned', async (context) => {
    const { holder, review, scale, git } = await gitScene(context)
    await cluster.patch(holder, { spec: { source: { targetRevision: (await git('rev-parse', 'HEAD')).trim() } } })
    const { via, warnings } = await review(scale(2))
    expect([via, ...warnings.map(({ code }) => code)]).toEqual(['live', 'argo-cd', 'pinned'])
    await expect(review(scale(2, { via: 'git' }))).rejects.toMatchObject({ code: 'pinned' })
  })

  test('is a helm upgrade for a release with no reconciler, and so is its undo', async () => {
    const [ns, { change, undo }] = [await cluster.namespace(), await portalFor(cluster.kubeconfig)]
    const helm = (...args: string[]) =>
      withFiles(new Map(Object.entries(WEB_CHART)), async (cwd) => {
        const env = { KUBECONFIG: cluster.kubeconfig, HOME: cwd }
        return String((await runProgram('helm', [...args, '-n', ns], { cwd, env })).stdout)
      })
    await helm('install', 'shop', './chart')
    const target = { ...DEPLOYMENT, namespace: ns, name: 'web' }
    const done = await change({ type: 'scale', target, replicas: 2, via: 'git' })
    expect(await helm('get', 'values', 'shop')).toContain('size: 2')
    await undo(done)
    expect(await helm('get', 'manifest', 'shop')).toContain('replicas: 1')
    await cluster.ready(target, 1)
  })
})
