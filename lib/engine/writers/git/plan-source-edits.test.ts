import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { put } from '@/lib/core/features/sources/field-changes'
import { refOf } from '@/lib/core/model/objects'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import {
  amend,
  BOX,
  codes,
  helm,
  IMAGE,
  inProd,
  lines,
  MERGE,
  outcome,
  overlay,
  prod,
  scale,
  SERVICE,
  setUp,
  template,
  umbrella,
  withValues,
} from '@/test/source-edits'

const subchart = Object.fromEntries(
  Object.entries(CHART).map(([path, text]) => [path.replace('chart/', 'lib/web/'), text]),
)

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
