import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, OVERLAYS, planEdits, WEB } from '@/test/git-sources'
import { amend, helm, MERGE, outcome, overlay, prod, scale, setUp, template } from '@/test/source-edits'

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

test('a repository that is too large is not loaded', async () => {
  const { app, web, repoURL } = setUp({ 'prod/web.yaml': WEB, big: 'x'.repeat(2 ** 20) }, prod)
  amend(repoURL, (cwd) => {
    const id = String(execFileSync('git', ['rev-parse', 'HEAD:big'], { cwd })).trim()
    const input = Array.from({ length: 64 }, (_, index) => `100644 ${id}\tbig-${index}\n`).join('')
    execFileSync('git', ['update-index', '--index-info'], { cwd, input })
  })
  expect(outcome(await planEdits([app], [scale(web)]))).toEqual([expect.stringMatching(/^over-limit.*64 MiB/)])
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
