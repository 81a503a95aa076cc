import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { ownerWarnings } from '@/lib/core/features/changes/owner-warnings'
import { put } from '@/lib/core/features/sources/field-changes'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import { factsOf } from '@/test/listed-facts'
import { helm, IMAGE, inProd, lines, MERGE, outcome, prod, scale, setUp, withValues } from '@/test/source-edits'

const flux = (group, kind, spec, status = {}): any => ({
  apiVersion: `${group}.toolkit.fluxcd.io/v1`,
  kind,
  metadata: { name: 'shop', namespace: 'prod' },
  spec,
  status,
})

const sourceRef = { kind: 'GitRepository', name: 'shop' }

test('absent and respected fields stay live, and the warning knows what is ignored', async () => {
  const ignoreDifferences = [{ group: 'apps', kind: '*', jqPathExpressions: ['.spec.replicas'] }]
  const { app, web } = setUp({ 'a/web.yaml': WEB }, { path: 'a' }, { ignoreDifferences })
  const labelled = {
    ...web,
    metadata: { name: 'web', namespace: 'prod', labels: { 'argocd.argoproj.io/instance': 'shop' } },
  }
  expect(ownerWarnings(factsOf([app]), scale(labelled))[0].message).toMatch(/next sync: it ignores this/)
  app.spec.syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] }
  expect(ownerWarnings(factsOf([app]), scale(web))).toEqual([])
  const { routes } = await planEdits([app], [scale(labelled), scale(web, { '/spec/minReadySeconds': 5 })])
  expect(routes).toMatchObject([{ why: 'left-alone' }, { why: 'left-alone' }])
})

test('inline values lead through an app of apps, an ApplicationSet, or to the Application itself', async () => {
  const { app, web } = setUp(CHART, { path: 'chart', helm: { values: 'size: 1 # few\nother: a\n' } })
  expect((await planEdits([app], [scale(web)])).patches[0].edits).toEqual({
    '/spec/source/helm/values': 'size: 3 # few\nother: a\n',
  })
  const template = put(
    { metadata: { name: '{{app}}' }, spec: app.spec },
    ['spec', 'source', 'helm', 'values'],
    'size: {{size}} # few\nother: a\n',
  )
  const set = {
    ...app,
    kind: 'ApplicationSet',
    spec: { template, generators: [{ list: { elements: [{ app: 'shop', size: '1' }] } }] },
  }
  const generated = put(app, ['metadata', 'ownerReferences'], [{ kind: 'ApplicationSet', name: 'shop', uid: 'shop' }])
  expect((await planEdits([generated, set], [scale(web)])).patches[0].edits).toEqual({
    '/spec/generators': [{ list: { elements: [{ app: 'shop', size: '3' }] } }],
  })
  const root = application(
    'root',
    { source: { repoURL: commitFiles(scratchFolder(), { 'shop.yaml': stringify(app) }) } },
    [app],
  )
  expect(lines(await planEdits([app, root], [scale(web)]))).toEqual([
    'shop.yaml',
    '-        size: 1 # few',
    '+        size: 3 # few',
  ])
})

test('a HelmRelease’s value is followed into its Kustomization, and on to a substitution', async () => {
  const release = flux(
    'helm',
    'HelmRelease',
    { chart: { spec: { chart: 'chart', sourceRef } }, values: { size: 1 } },
    { history: [{}] },
  )
  const url = commitFiles(scratchFolder(), {
    ...CHART,
    'apps/shop.yaml': stringify(release).replace('size: 1', 'size: ${SIZE}'),
  })
  const inventory = { entries: [{ id: 'prod_shop_helm.toolkit.fluxcd.io_HelmRelease' }] }
  const apps = flux(
    'kustomize',
    'Kustomization',
    { sourceRef, path: './apps', postBuild: { substitute: { SIZE: '1' } } },
    { inventory },
  )
  release.metadata.labels = { 'kustomize.toolkit.fluxcd.io/name': 'shop' }
  const web = {
    ...parse(WEB),
    metadata: { name: 'web', namespace: 'prod', labels: { 'helm.toolkit.fluxcd.io/name': 'shop' } },
  }
  const planned = await planEdits(
    [release, apps, flux('source', 'GitRepository', { url, ref: { branch: 'main' } })],
    [scale(web)],
  )
  expect(planned).toMatchObject({ patches: [{ edits: { '/spec/postBuild/substitute/SIZE': '3' } }], warnings: [] })
})

test('each tracking method finds its Application, in another namespace only if the project admits it', async () => {
  const { app } = setUp({ 'prod/web.yaml': WEB }, prod)
  const away = { ...app, metadata: { name: 'shop', namespace: 'team' } }
  const project = (sourceNamespaces, sourceRepos) => ({
    ...app,
    kind: 'AppProject',
    metadata: { name: 'default', namespace: 'argocd' },
    spec: { sourceNamespaces, sourceRepos },
  })
  const id = (name) => ({ annotations: { 'argocd.argoproj.io/tracking-id': `${name}:apps/Deployment:prod/web` } })
  const label = { labels: { 'app.kubernetes.io/instance': 'shop' } }
  for (const [objects, marks, wanted] of [
    [[app], label, 'source'],
    [[app], { labels: { 'argocd.argoproj.io/instance': 'shop' } }, 'source'],
    [[app], { ...id('shop'), labels: { 'app.kubernetes.io/instance': 'other' } }, 'source'],
    [[{ ...app, status: {} }], label, 'live'],
    [[{ ...app, status: {} }], { labels: { 'argocd.argoproj.io/instance': 'shop' } }, 'source-unknown'],
    [[away, project(['te*'], ['*'])], id('team_shop'), 'source'],
    [[away, project(['other'], ['*'])], id('team_shop'), 'not-permitted'],
    [[away, project(['team'], ['*', '!file://*'])], id('team_shop'), 'not-permitted'],
  ] as any) {
    const web = { ...parse(WEB), metadata: { name: 'web', namespace: 'prod', ...marks } }
    const [route]: any = (await planEdits(objects, [scale(web)])).routes
    expect(route.reason?.code ?? route.to, JSON.stringify(marks)).toBe(wanted)
  }
})

test.for<any>([
  [
    withValues,
    { ...helm, helm: { ...helm.helm, parameters: [{ name: 'size', value: '1' }] } },
    { '/spec/source/helm/parameters': [{ name: 'size', value: '3' }] },
  ],
  [
    withValues,
    { ...helm, helm: { ...helm.helm, valuesObject: { size: 1 } } },
    { '/spec/source/helm/valuesObject/size': 3 },
  ],
  [
    OVERLAYS,
    { ...prod, kustomize: { replicas: [{ name: 'web', count: 1 }] } },
    { '/spec/source/kustomize/replicas': [{ name: 'web', count: 3 }] },
  ],
])('an Application’s own setting outranks the files (%#)', async ([files, source, edits]) => {
  const { app, web } = setUp(files, source)
  expect(await planEdits([app], [scale(web)])).toMatchObject({ commits: [], patches: [{ edits }], warnings: [] })
})

test('an ApplicationSet in Git is edited there, naming the siblings and hiding the other values', async () => {
  const { app, web } = setUp(CHART, { path: 'chart', helm: { values: 'size: 1\ndsn: hunter2\n' } })
  const spec = { template: { metadata: { name: '{{name}}' }, spec: app.spec }, generators: [{ clusters: {} }] }
  const set = { apiVersion: app.apiVersion, kind: 'ApplicationSet', metadata: { ...app.metadata }, spec }
  const repoURL = commitFiles(scratchFolder(), { 'set.json': JSON.stringify(set, null, 2) })
  const root = application('root', { source: { repoURL } }, [set])
  app.metadata.ownerReferences = [{ kind: 'ApplicationSet', name: 'shop', uid: 'shop' }]
  const planned = await planEdits([app, put(app, ['metadata', 'name'], 'eu'), set, root], [scale(web)])
  expect(lines(planned).at(-1)).toMatch(/"values": "size: 3\\ndsn: \(hidden\)\\n"/)
  expect(planned).toMatchObject({ patches: [], warnings: [{ message: expect.stringContaining('Application eu') }] })
})

test('a Flux Kustomization’s patch and a HelmRelease’s targetPath outrank the files', async () => {
  const url = commitFiles(scratchFolder(), { ...OVERLAYS, ...CHART })
  const patch = (replicas) => [{ patch: MERGE.replace('replicas: 1', `replicas: ${replicas}`) }]
  const inventory = { entries: [{ id: 'prod_web_apps_Deployment' }] }
  const objects = [
    flux('source', 'GitRepository', { url, ref: { branch: 'main' } }),
    flux(
      'kustomize',
      'Kustomization',
      { sourceRef, path: 'prod', targetNamespace: 'prod', patches: patch(1) },
      { inventory },
    ),
    flux(
      'helm',
      'HelmRelease',
      {
        chart: { spec: { chart: 'chart', sourceRef } },
        valuesFrom: [{ kind: 'ConfigMap', name: 'sizes', valuesKey: 'web', targetPath: 'size' }],
      },
      { inventory },
    ),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'sizes', namespace: 'prod' }, data: { web: '1' } },
  ]
  for (const [group, edits] of [
    ['kustomize', { '/spec/patches': patch(3) }],
    ['helm', { '/data/web': '3' }],
  ]) {
    const web = put(inProd(WEB), ['metadata', 'labels'], { [`${group}.toolkit.fluxcd.io/name`]: 'shop' })
    expect(await planEdits(objects, [scale(web)])).toMatchObject({ commits: [], patches: [{ edits }], warnings: [] })
  }
})

test('a HelmRelease’s post-renderer outranks its values, and valuesFrom leads to a generator’s file', async () => {
  const metadata = { name: 'shop', namespace: 'prod' }
  const url = commitFiles(scratchFolder(), {
    ...CHART,
    'apps/kustomization.yaml': 'namespace: prod\nconfigMapGenerator: [{ name: shop, files: [values.yaml] }]\n',
    'apps/values.yaml': 'size: 1\n',
  })
  const name = 'shop-2456789bcd'
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'shop' }
  const objects = [
    flux('source', 'GitRepository', { url, ref: { branch: 'main' } }),
    flux(
      'kustomize',
      'Kustomization',
      { sourceRef, path: 'apps' },
      { inventory: { entries: [{ id: `prod_${name}__ConfigMap` }] } },
    ),
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...metadata, name, labels },
      data: { 'values.yaml': 'size: 1\n' },
    },
    flux(
      'helm',
      'HelmRelease',
      {
        chart: { spec: { chart: 'chart', sourceRef } },
        valuesFrom: [{ kind: 'ConfigMap', name }],
        postRenderers: [{ kustomize: { images: [{ name: 'shop/web', newTag: '1.0' }] } }],
      },
      { history: [{}] },
    ),
  ]
  const web = put(inProd(WEB), ['metadata', 'labels'], { 'helm.toolkit.fluxcd.io/name': 'shop' })
  const planned = await planEdits(objects, [scale(web, { '/spec/replicas': 3, ...IMAGE })])
  expect(outcome(planned)).toEqual(['apps/values.yaml', '-size: 1', '+size: 3'])
  expect(planned.patches.map(({ edits }) => edits)).toEqual([
    { '/spec/postRenderers': [{ kustomize: { images: [{ name: 'shop/web', newTag: '2.0' }] } }] },
  ])
})
