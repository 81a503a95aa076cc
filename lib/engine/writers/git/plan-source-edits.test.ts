import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { ownerWarnings } from '@/lib/core/features/changes/owner-warnings'
import { put } from '@/lib/core/features/sources/field-changes'
import { matchRepository } from '@/lib/core/model/repository'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import { factsOf } from '@/test/listed-facts'
import { editYaml, readYaml, writeYaml } from './yaml-text'

const BOX = '/spec/template/spec/containers/0'
const scale = (object, edits: object = { '/spec/replicas': 3 }): any => ({ verb: 'patch', object, edits })
const lines = ({ commits }) =>
  commits.flatMap(({ files }) =>
    files.flatMap(({ path, diff }) => [
      path,
      ...diff
        .split('\n')
        .slice(2)
        .filter((line) => /^[+-]/.test(line)),
    ]),
  )
const codes = ({ warnings }) => warnings.map(({ code }) => code)
function setUp(files, source, spec = {}) {
  const [repoURL, web] = [commitFiles(scratchFolder(), files), parse(WEB)]
  return { repoURL, web, app: application('shop', { source: { repoURL, ...source }, ...spec }, [web]) }
}
const withValues = { ...CHART, 'chart/prod.yaml': '# Production\nsize: 1\n' }
const helm = { path: 'chart', helm: { valueFiles: ['prod.yaml'] } }

test.for<any>([
  [
    'a plain file',
    { 'a/web.yaml': WEB },
    { path: 'a' },
    undefined,
    ['a/web.yaml', '-  replicas: 1 # quiet at night', '+  replicas: 3 # quiet at night'],
  ],
  [
    'CRLF and quotes',
    { 'a/web.yaml': WEB.replaceAll('\n', '\r\n') },
    { path: 'a' },
    { [`${BOX}/image`]: 'shop/web:2' },
    ['a/web.yaml', '-          image: "shop/web:1.0"\r', '+          image: "shop/web:2"\r'],
  ],
  [
    'an overlay, not its base',
    OVERLAYS,
    { path: 'prod' },
    undefined,
    ['prod/kustomization.yaml', '+replicas:', '+  - name: web', '+    count: 3'],
  ],
  ['a values file', withValues, helm, undefined, ['chart/prod.yaml', '-size: 1', '+size: 3']],
  [
    'an image tag',
    withValues,
    helm,
    { [`${BOX}/image`]: 'shop/web:2.0' },
    ['chart/prod.yaml', '+image:', '+  tag: "2.0"'],
  ],
])('edits %s', async ([, files, source, edits, wanted]) => {
  const { app, web } = setUp(files, source)
  const planned = await planEdits([app], [scale(web, edits)])
  expect([planned.routes[0].to, lines(planned), planned.warnings]).toEqual(['source', wanted, []])
})

test.for<any>([
  ['pinned', { 'a/web.yaml': WEB }, { targetRevision: 'v1' }],
  ['plugin', { 'a/web.yaml': WEB }, { plugin: {} }],
  ['jsonnet', { 'a/web.jsonnet': '{}' }, {}],
  ['encrypted', { 'a/web.yaml': `${WEB}sops:\n  mac: x\n` }, {}],
  ['fixed-value', { 'a/Chart.yaml': CHART['chart/Chart.yaml'], 'a/templates/a.yaml': WEB }, {}],
  ['unsafe-path', { 'a/kustomization.yaml': 'resources: [../../x]' }, {}],
  ['remote-source', { 'a/kustomization.yaml': 'Resources: ["file:///none"]' }, {}],
])('refuses with %s', async ([code, files, source]) => {
  const { app, web } = setUp(files, { path: 'a', ...source })
  expect(await planEdits([app], [scale(web)])).toMatchObject({ routes: [{ reason: { code } }], commits: [] })
})

test('a forged mark or Application reaches no file', async () => {
  const { app, web, repoURL } = setUp({ 'a/web.yaml': WEB }, { path: 'a' })
  const reason = async (objects, object, more?) =>
    ((await planEdits(objects, [scale(object)], more)).routes[0] as any).reason?.code
  expect(await reason([{ ...app, status: {} }], web)).toBe('not-listed')
  expect(await reason([app], web, { config: { git: [], charts: [] } })).toBe('unconfigured-repository')
  expect(await reason([app], web, { config: { git: [{ url: repoURL, namespaces: ['b'] }], charts: [] } })).toBe(
    'not-permitted',
  )
  const other = parse(WEB)
  const forged = { ...application('prod_shop', app.spec, [other]), metadata: { name: 'shop', namespace: 'prod' } }
  expect(await reason([forged], other)).toBe('not-permitted')
  const staging = application('staging', { source: app.spec.source }, [], 'staging')
  expect(await reason([app, staging], web, { mayAffect: async () => false })).toBe('not-permitted')
  expect((await planEdits([app, staging], [scale(web)])).warnings[0].message).toMatch(
    /from 1 to 3 in Argo CD application staging/,
  )
})

test('ssh and https are one repository, dialled as configured', () => {
  const entries = [{ url: 'https://git.example.com/ops/' }]
  expect(matchRepository(entries, 'git@Git.example.com:ops/apps.git')?.url).toBe('https://git.example.com/ops/apps.git')
  for (const url of ['https://git.example.com/ops/../b', 'https://git.example.com/ops2/a'])
    expect(matchRepository(entries, url)).toBeUndefined()
})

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

test('a create and a patch compose, with env values hidden and notes left for the cluster', async () => {
  const { app, web } = setUp(OVERLAYS, { path: 'prod' })
  const metadata = { name: 'web', namespace: 'prod', annotations: { 'trimtab.dev/deploy': '{}' } }
  const create = {
    verb: 'create',
    object: { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 80 }] } },
  }
  const patch = scale(web, { '/spec/replicas': undefined, [`${BOX}/env`]: [{ name: 'KEY', value: 'hunter2' }] })
  const planned = await planEdits([app], [patch, create], { home: () => ({ beside: web }) })
  expect(planned.routes).toMatchObject([{ to: 'source' }, { to: 'source', rest: { verb: 'patch' } }])
  expect(codes(planned)).toEqual(['env-in-git'])
  expect(lines(planned).join()).not.toMatch(/hunter2|trimtab.dev/)
  expect(planned.commits[0].files).toMatchObject([
    { content: expect.stringContaining('hunter2') },
    { path: 'prod/web-service.yaml' },
  ])
  expect(lines(await planEdits([app], [{ verb: 'delete', object: web }])).join()).toContain('$patch: delete')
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
  const flux = (group, kind, spec, status = {}): any => ({
    apiVersion: `${group}.toolkit.fluxcd.io/v1`,
    kind,
    metadata: { name: 'shop', namespace: 'prod' },
    spec,
    status,
  })
  const sourceRef = { kind: 'GitRepository', name: 'shop' }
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

test('an edited text reads as the edited value, in block, flow and JSON style', () => {
  const leaf = fc.oneof(fc.nat(9), fc.constantFrom('a', 'no', '0644', 'a: b', 'x\ny\n', '#', ''))
  const map = (item) => fc.dictionary(fc.constantFrom('a', 'b', 'c'), item, { noNullPrototype: true })
  const value = fc.oneof(leaf, map(leaf), fc.array(fc.oneof(leaf, map(leaf)), { maxLength: 3 }))
  const style = fc.constantFrom(
    writeYaml,
    (one) => writeYaml(one, false).replaceAll('\n', '\r\n'),
    (one) => JSON.stringify(one, null, 2),
  )
  const property = fc.property(map(value), map(value), style, (before, after, write) => {
    expect(readYaml(editYaml(`# kept\n${write({ top: before, z: 1 })}`, 0, ['top'], after))).toEqual([
      { top: after, z: 1 },
    ])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
