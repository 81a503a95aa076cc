import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { ownerWarnings } from '@/lib/core/features/changes/owner-warnings'
import { put } from '@/lib/core/features/sources/field-changes'
import { refOf } from '@/lib/core/model/objects'
import { matchRepository } from '@/lib/core/model/repository'
import { formatYaml } from '@/lib/core/model/yaml'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import { factsOf } from '@/test/listed-facts'
import { editYaml, readYaml } from './yaml-text'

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
const flux = (group, kind, spec, status = {}): any => ({
  apiVersion: `${group}.toolkit.fluxcd.io/v1`,
  kind,
  metadata: { name: 'shop', namespace: 'prod' },
  spec,
  status,
})
const sourceRef = { kind: 'GitRepository', name: 'shop' }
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
    formatYaml,
    (one) => formatYaml(one, { indentSeq: false }).replaceAll('\n', '\r\n'),
    (one) => JSON.stringify(one, null, 2),
  )
  const property = fc.property(map(value), map(value), style, (before, after, write) => {
    expect(readYaml(editYaml(`# kept\n${write({ top: before, z: 1 })}`, 0, ['top'], after))).toEqual([
      { top: after, z: 1 },
    ])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

const IMAGE = { [`${BOX}/image`]: 'shop/web:2.0' }
const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  type: ClusterIP\n'
const inProd = (text, name = 'web') => ({ ...parse(text), metadata: { name, namespace: 'prod' } })
const outcome = (planned) => [
  ...planned.routes.flatMap(({ reason }) => (reason ? [`${reason.code}: ${reason.message}`] : [])),
  ...lines(planned),
  ...codes(planned),
]
const overlay = (rest, more = {}) => ({
  ...OVERLAYS,
  'prod/kustomization.yaml': `resources: [../base]\n${rest}`,
  ...more,
})
const MERGE = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n'
const template = (from, to) => ({
  ...withValues,
  'chart/templates/web.yaml': CHART['chart/templates/web.yaml'].replace(from, to),
})
const subchart = Object.fromEntries(
  Object.entries(CHART).map(([path, text]) => [path.replace('chart/', 'lib/web/'), text]),
)
const umbrella = (repository) => ({
  'chart/Chart.yaml': `apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n  - { name: web, alias: front, version: 1.0.0, repository: "${repository}" }\n`,
  'chart/prod.yaml': '# Production\n',
})
const prod = { path: 'prod' }

test.for<any>([
  [
    'JSON',
    { 'prod/web.json': JSON.stringify(parse(WEB), null, 2) },
    prod,
    ['prod/web.json', '-    "replicas": 1,', '+    "replicas": 3,'],
  ],
  [
    'an alias, not its anchor',
    { 'prod/web.yaml': WEB.replace('replicas: 1', 'minReadySeconds: &n 1\n  replicas: *n') },
    prod,
    ['prod/web.yaml', '-  replicas: *n # quiet at night', '+  replicas: 3 # quiet at night'],
  ],
  [
    'an anchor, naming what shares it',
    { 'prod/web.yaml': WEB.replace('1 # quiet at night', '&n 1\n  minReadySeconds: *n') },
    prod,
    ['prod/web.yaml', '-  replicas: &n 1', '+  replicas: &n 3', 'side-effects'],
  ],
  [
    'a merge patch under a name prefix',
    overlay('namePrefix: eu-\npatches: [{ path: size.yaml }]', { 'prod/size.yaml': MERGE }),
    prod,
    ['prod/size.yaml', '-  replicas: 1', '+  replicas: 3'],
    undefined,
    'eu-web',
  ],
  [
    'a JSON patch',
    overlay('patches: [{ path: size.yaml, target: { kind: Deployment } }]', {
      'prod/size.yaml': '- op: replace\r\n  path: /spec/replicas\r\n  value: 1\r\n',
    }),
    prod,
    ['prod/size.yaml', '-  value: 1\r', '+  value: 3\r'],
  ],
  [
    'an overlay, not a shared component',
    overlay('components: [../big]\n', {
      'big/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nreplicas: [{ name: web, count: 2 }]\n',
    }),
    prod,
    ['prod/kustomization.yaml', '+replicas:', '+  - name: web', '+    count: 3'],
  ],
  [
    'one of many documents',
    { 'prod/all.yaml': [WEB.replace('web', 'web-2'), SERVICE, WEB.replace('quiet', 'calm')].join('---\n') },
    prod,
    ['prod/all.yaml', '-  replicas: 1 # calm at night', '+  replicas: 3 # calm at night'],
  ],
  [
    'a line, hiding the values that share it',
    { ...CHART, 'chart/prod.yaml': '{ size: 1, dsn: "db://me:pw@db", key: a1 }\n' },
    helm,
    ['chart/prod.yaml', '-{ size: 1, dsn: "(hidden)", key: (hidden) }', '+{ size: 3, dsn: "(hidden)", key: (hidden) }'],
  ],
  [
    'the last of layered values files',
    { ...withValues, 'chart/eu.yaml': 'image: {}\n' },
    { path: 'chart', helm: { valueFiles: ['prod.yaml', 'eu.yaml'] } },
    ['chart/eu.yaml', '+size: 3'],
  ],
  [
    'a chart’s defaults, naming the values file that builds on them',
    { ...CHART, 'chart/values-staging.yaml': '' },
    { path: 'chart' },
    ['chart/values.yaml', '-size: 1', '+size: 3', 'side-effects'],
  ],
  [
    'a subchart by its alias',
    { ...subchart, ...umbrella('file://../lib/web') },
    helm,
    ['chart/prod.yaml', '+front:', '+  size: 3'],
  ],
  [
    'the images of .argocd-source.yaml',
    overlay('', { 'prod/.argocd-source.yaml': 'kustomize:\n  images:\n    - shop/web:1.0\n' }),
    prod,
    ['prod/.argocd-source.yaml', '-    - shop/web:1.0', '+    - shop/web:2.0'],
    IMAGE,
  ],
  [
    'the parameters of an app’s own override file',
    { ...withValues, 'chart/.argocd-source-shop.yaml': 'helm:\n  parameters:\n    - name: size\n      value: "1"\n' },
    helm,
    ['chart/.argocd-source-shop.yaml', '-      value: "1"', '+      value: "3"'],
  ],
  [
    'a tag that the chart checks',
    template(/^/, '{{ if semverCompare ">=3" .Values.image.tag }}{{ fail "too new" }}{{ end }}\n'),
    helm,
    ['chart/prod.yaml', '+image:', '+  tag: "2.0"'],
    IMAGE,
  ],
  [
    'a tag, and drops its digest',
    {
      ...template('.tag }}', '.tag }}{{ with .Values.image.digest }}@{{ . }}{{ end }}'),
      'chart/values.yaml': `${CHART['chart/values.yaml']}  digest: sha256:ab\n`,
    },
    helm,
    ['chart/prod.yaml', '+image:', '+  tag: "2.0"', '+  digest: ""'],
    IMAGE,
  ],
  [
    'an overlay that staging builds on, and says so',
    overlay('', { 'staging/kustomization.yaml': 'resources: [../prod]' }),
    prod,
    ['prod/kustomization.yaml', '+replicas:', '+  - name: web', '+    count: 3', 'side-effects'],
  ],
])('edits %s', async ([, files, source, wanted, edits, name]) => {
  const web = inProd(WEB, name)
  const app = application('shop', { source: { repoURL: commitFiles(scratchFolder(), files), ...source } }, [web])
  const planned = await planEdits([app], [scale(web, edits)])
  expect(outcome(planned)).toEqual(wanted)
  const [{ path, diff, content }] = planned.commits[0].files
  if (diff.includes('(hidden)')) return
  const cwd = new URL(app.spec.source.repoURL).pathname
  execFileSync('git', ['apply', '--unidiff-zero'], { cwd, input: diff, stdio: 'pipe' })
  expect(readFileSync(`${cwd}/${path}`, 'utf8')).toBe(content)
})

function amend(repoURL, change) {
  const cwd = new URL(repoURL).pathname
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd })
  change(cwd, git)
  git('commit', '-qm', 'More')
}

test('an overlay that takes the edited folder by its address is named', async () => {
  const { app, web, repoURL } = setUp(OVERLAYS, prod)
  amend(repoURL, (cwd, git) => {
    writeFileSync(`${cwd}/staging/kustomization.yaml`, `resources: ["${repoURL}//prod?ref=main"]`)
    git('add', '-A')
  })
  expect((await planEdits([app], [scale(web)])).warnings[0].message).toContain('staging/kustomization.yaml builds on')
})

test('a Service’s type leaves a chart’s default port asleep, but not the user’s own', async () => {
  const text = SERVICE.replace(
    'ClusterIP',
    '{{ .Values.service.type }}\n  ports:\n    - port: 80\n{{- if and (eq .Values.service.type "NodePort") .Values.service.nodePort }}\n      nodePort: {{ .Values.service.nodePort }}\n{{- end }}',
  )
  const plan = async (own) => {
    const files = {
      ...CHART,
      'chart/templates/web.yaml': text,
      'chart/values.yaml': 'service: { type: ClusterIP, nodePort: 30001 }',
      'chart/prod.yaml': own,
    }
    const service = inProd(SERVICE)
    const app = application('shop', { source: { repoURL: commitFiles(scratchFolder(), files), ...helm } }, [service])
    return outcome(await planEdits([app], [scale(service, { '/spec/type': 'NodePort' })])).slice(1)
  }
  expect(await plan('')).toEqual(['+service:', '+  type: NodePort', '+  nodePort: null'])
  expect(await plan('service:\n  nodePort: 30002\n')).toEqual(['+  type: NodePort', 'side-effects'])
})

async function serve(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as any).port}`
}

test('git is read over http with its token, by any spelling, and follows no redirect with it', async () => {
  const cwd = new URL(commitFiles(scratchFolder(), { 'prod/web.yaml': WEB })).pathname
  const asked: string[] = []
  const host = await serve(async (request, response) => {
    const { url, headers, method } = request
    asked.push(url)
    if (url.includes('moved')) return response.writeHead(302, { location: url.replace('moved', 'apps') }).end()
    if (headers.authorization !== `Basic ${btoa('trimtab:open')}`) return response.writeHead(401).end()
    const isListing = method === 'GET'
    const args = ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), cwd]
    const env = { ...process.env, GIT_PROTOCOL: headers['git-protocol'] }
    response.setHeader('content-type', `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`)
    response.end(execFileSync('git', args, { input: await buffer(request), env }))
  })
  async function plan(name, token) {
    writeFileSync(`${cwd}/token`, token)
    const web = inProd(WEB)
    const app = application('shop', { source: { repoURL: `git@127.0.0.1:ops/${name}.git`, ...prod } }, [web])
    const config = { git: [{ url: `${host}/ops/`, tokenFile: `${cwd}/token` }], charts: [] }
    return outcome(await planEdits([app], [scale(web)], { config }))[0]
  }
  expect(await plan('moved', 'open')).toMatch(/^git-failed.*302/)
  expect(asked).toHaveLength(1)
  expect(await plan('apps', 'wrong')).toMatch(/^git-failed.*token/)
  expect(await plan('apps', 'open\n')).toBe('prod/web.yaml')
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

test('deleting an object takes out its document, or its file and that file’s entry', async () => {
  const [web, service] = [inProd(WEB), inProd(SERVICE)]
  const files = {
    'prod/kustomization.yaml': 'resources:\n  - a.yaml\n  - b.yaml\n',
    'prod/a.yaml': SERVICE,
    'prod/b.yaml': `${WEB}---\n${MERGE.replace('web', 'api')}`,
  }
  const app = application('shop', { source: { repoURL: commitFiles(scratchFolder(), files), ...prod } }, [web, service])
  const { commits } = await planEdits(
    [app],
    [web, service].map((object) => ({ verb: 'delete', object })),
  )
  expect(commits[0].files.map(({ content }) => content)).toEqual([
    undefined,
    MERGE.replace('web', 'api'),
    'resources:\n  - b.yaml\n',
  ])
})

test('a shared values file gives way to the app’s own values, else staging is named however long the list', async () => {
  const copies =
    '{{ range until 13 }}\n---\n{ apiVersion: v1, kind: ConfigMap, metadata: { name: c{{ . }} }, data: { a: "{{ $.Values.size }}" } }\n{{ end }}'
  const { app, web } = setUp({ ...withValues, 'chart/templates/copies.yaml': copies }, helm)
  const others = ['staging', 'test'].map((name) => application(name, { source: app.spec.source }, [], name))
  const { warnings } = await planEdits([app, ...others], [scale(web)])
  expect(warnings[0].message).toMatch(/application staging;.*application test;.*and \d+ more/)
  const own = put(app, ['spec', 'source', 'helm', 'valuesObject'], { other: 1 })
  expect(await planEdits([own, ...others], [scale(web)])).toMatchObject({ commits: [], patches: [{}] })
})

test('a last line that only gains a line end is not shown', async () => {
  const { app, web } = setUp({ ...CHART, 'chart/prod.yaml': 'dsn: hunter2' }, helm)
  expect(lines(await planEdits([app], [scale(web)]))).toEqual([
    'chart/prod.yaml',
    '-dsn: (hidden)',
    '+dsn: (hidden)',
    '+size: 3',
  ])
})

test('a pinned commit is read, and not changed', async () => {
  const { app, web, repoURL } = setUp({ 'prod/web.yaml': WEB }, prod)
  app.spec.source.targetRevision = String(execFileSync('git', ['ls-remote', repoURL, 'HEAD'])).slice(0, 40)
  expect((await planEdits([app], [scale(web)])).routes).toMatchObject([{ reason: { code: 'pinned' } }])
})

test('a repository that is too large is not loaded', async () => {
  const { app, web, repoURL } = setUp({ 'prod/web.yaml': WEB, big: 'x'.repeat(2 ** 20) }, prod)
  amend(repoURL, (cwd) => {
    const id = String(execFileSync('git', ['rev-parse', 'HEAD:big'], { cwd })).trim()
    const input = Array.from({ length: 64 }, (_, index) => `100644 ${id}\tbig-${index}\n`).join('')
    execFileSync('git', ['update-index', '--index-info'], { cwd, input })
  })
  expect(outcome(await planEdits([app], [scale(web)]))).toEqual([expect.stringMatching(/^over-limit.*64 MiB/)])
})

test('a chart repository serves a chart with $ref values, and a dependency, if it is configured', async () => {
  const cwd = new URL(commitFiles(scratchFolder(), CHART)).pathname
  await runProgram('helm', ['package', 'chart'], { cwd, env: { HOME: cwd } })
  await runProgram('helm', ['repo', 'index', '.'], { cwd, env: { HOME: cwd } })
  const asked: unknown[] = []
  const url = await serve(({ url: path, headers }, response) => {
    asked.push(headers.authorization)
    response.end(readFileSync(cwd + path))
  })
  writeFileSync(`${cwd}/password`, 'open')
  const config = { git: [{ url: 'file:///' }], charts: [{ url, username: 'me', passwordFile: `${cwd}/password` }] }
  const {
    repoURL,
    web,
    app: parent,
  } = setUp({ ...umbrella(url), 'prod.yaml': 'size: 1\n', 'more/a.yaml': SERVICE }, helm)
  const sources = [
    { repoURL: url, chart: 'web', targetRevision: '1.0.0', helm: { valueFiles: ['$values/prod.yaml'] } },
    { repoURL, ref: 'values' },
    { repoURL, path: 'more' },
  ]
  const app = application('shop', { sources }, [web])
  expect((await planEdits([app], [scale(web)])).routes).toMatchObject([{ reason: { code: 'unconfigured-repository' } }])
  expect(asked).toEqual([])
  expect(outcome(await planEdits([app], [scale(web)], { config }))).toEqual(['prod.yaml', '-size: 1', '+size: 3'])
  expect(outcome(await planEdits([parent], [scale(web)], { config }))).toEqual([
    'chart/prod.yaml',
    '+front:',
    '+  size: 3',
  ])
  expect(new Set(asked)).toEqual(new Set([`Basic ${btoa('me:open')}`]))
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

test('a chart’s switch creates and deletes an object', async () => {
  const text = `{{ if .Values.service.enabled }}\n${SERVICE.replace('ClusterIP', '{{ .Values.service.type }}')}{{ end }}`
  const plan = async (enabled, verb) => {
    const files = {
      ...withValues,
      'chart/templates/service.yaml': text,
      'chart/prod.yaml': `service:\n  enabled: ${enabled}\n  type: ClusterIP\n`,
    }
    const [web, object] = [inProd(WEB), inProd(SERVICE.replace('ClusterIP', 'NodePort'))]
    const app = application(
      'shop',
      { source: { repoURL: commitFiles(scratchFolder(), files), ...helm } },
      enabled ? [web, object] : [web],
    )
    return outcome(await planEdits([app], [{ verb, object }], { home: () => ({ beside: web }) })).filter(
      (line) => line[0] !== '-',
    )
  }
  expect(await plan(false, 'create')).toEqual(['chart/prod.yaml', '+  enabled: true', '+  type: NodePort'])
  expect(await plan(true, 'delete')).toEqual(['chart/prod.yaml', '+  enabled: false'])
})

test('a new app goes into a watched folder, and into no other namespace', async () => {
  const { app } = setUp(OVERLAYS, prod)
  const home = () => ({ holder: refOf(app) })
  const steps = [WEB, SERVICE].map((text) => ({ verb: 'create', object: inProd(text, 'blog') }))
  expect(outcome(await planEdits([app], steps, { home })).filter((line) => !/^\+(?! {2}- blog)/.test(line))).toEqual([
    'prod/blog-deployment.yaml',
    'prod/blog-service.yaml',
    'prod/kustomization.yaml',
    '+  - blog-deployment.yaml',
    '+  - blog-service.yaml',
  ])
  const foreign = put(steps[0], ['object', 'metadata', 'namespace'], 'bank')
  expect((await planEdits([app], [foreign], { home })).routes).toMatchObject([{ reason: { code: 'not-listed' } }])
})

test('AWX’s web replicas and another app’s count go into one commit', async () => {
  const text = 'apiVersion: awx.ansible.com/v1beta1\nkind: AWX\nmetadata:\n  name: awx\nspec:\n  web_replicas: 1\n'
  const { app, web, repoURL } = setUp({ 'a/web.yaml': WEB, 'awx/awx.yaml': text }, { path: 'a' })
  const awx = parse(text)
  const apps = [app, application('awx', { source: { repoURL, path: 'awx' } }, [awx])]
  const planned = await planEdits(apps, [scale(awx, { '/spec/web_replicas': 2 }), scale(web)])
  expect(planned.commits).toHaveLength(1)
  expect(outcome(planned).filter((line) => line[0] !== '-')).toEqual([
    'a/web.yaml',
    '+  replicas: 3 # quiet at night',
    'awx/awx.yaml',
    '+  web_replicas: 2',
  ])
})

test('a file outside the repository is never read, however it is named', async () => {
  const outside = `${new URL(commitFiles(scratchFolder(), { 'size.yaml': MERGE })).pathname}/size.yaml`
  const climb = '/..'.repeat(12) + outside
  const generator = (file) => ({ configMapGenerator: [{ name: 'a', files: [file] }] })
  for (const own of [
    generator(outside),
    generator(`key={${climb}`),
    { patches: [{ path: `x\n${climb}` }] },
    { patchesStrategicMerge: [`{${climb}`] },
    { transformers: [`#\n#${climb}`] },
    { ...generator('inner/kustomization.yaml'), resources: ['../base', 'inner'] },
  ]) {
    const files = {
      ...OVERLAYS,
      'prod/kustomization.yaml': JSON.stringify({ resources: ['../base'], ...own }),
      'prod/inner/kustomization.yaml': JSON.stringify({ resources: [outside] }),
    }
    const { app, web } = setUp(files, prod)
    expect(outcome(await planEdits([app], [scale(web)])), JSON.stringify(own)).toEqual([
      expect.stringMatching(/^unsafe-path/),
    ])
  }
})

test.for(['120000', '160000'])('a link or a submodule (%s) is not followed', async (mode) => {
  const { app, web, repoURL } = setUp({ ...overlay('components: [part]'), target: '../base' }, prod)
  amend(repoURL, (_, git) => {
    const id = String(git('rev-parse', mode === '120000' ? 'HEAD:target' : 'HEAD')).trim()
    git('update-index', '--add', '--cacheinfo', `${mode},${id},prod/part`)
  })
  expect((await planEdits([app], [scale(web)])).routes).toMatchObject([{ reason: { code: 'unsafe-path' } }])
})

test.for<any>([
  [/^plugin/, overlay('generators: [run.yaml]', { 'prod/run.yaml': 'apiVersion: example.com/v1\nkind: Run\n' }), prod],
  [/^overridden/, overlay('', { 'prod/.argocd-source.yaml': 'plugin: { name: a }' }), prod],
  [/^unsafe-path/, CHART, { path: 'chart', helm: { valueFiles: ['../../values.yaml'] } }],
  [/^over-limit.*memory/, template(/^/, '# {{ repeat 2000000000 "x" | len }}\n'), helm],
  [/^over-limit.*16 MiB/, template(/^/, '# {{ repeat 17000000 "x" }}\n'), helm],
  [/^bad-yaml/, { 'prod/web.yaml': `${WEB}a: &a ${'x'.repeat(50_000)}\nb: [${'*a,'.repeat(900)}]\n` }, prod],
])('an untrusted repository is refused with %s', async ([wanted, files, source]) => {
  const { app, web } = setUp(files, source)
  expect(outcome(await planEdits([app], [scale(web)]))).toEqual([expect.stringMatching(wanted)])
})

test('a render that does not end is stopped', async () => {
  const files = template(/^/, '{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}')
  const run = withFiles(new Map(Object.entries(files)), (cwd) =>
    runProgram('helm', ['template', 'chart'], { cwd, env: { HOME: cwd }, seconds: 0.3 }),
  )
  await expect(run).rejects.toMatchObject({ code: 'over-limit' })
})
