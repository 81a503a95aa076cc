import { expect, test } from 'vitest'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { callerFor } from '@/test/caller'
import { connect, deployment } from '@/test/cluster'
import { CHART, planEdits } from '@/test/git-sources'
import { upgradeRelease } from './release'

test('a plain release is upgraded with the one value, as the caller', async () => {
  const cluster = connect()
  const ns = await cluster.namespace()
  const web = deployment(ns, 'web', { replicas: 0 })
  const hook = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: note, annotations: {helm.sh/hook: pre-upgrade}}'
  const template = JSON.stringify(web).replace('"replicas":0', '"replicas": {{ .Values.size }}')
  const files = new Map(
    Object.entries({ ...CHART, 'chart/templates/web.yaml': template, 'chart/templates/hook.yaml': hook }),
  )
  const env = { KUBECONFIG: cluster.kubeconfig }
  await withFiles(files, (cwd) =>
    runProgram('helm', ['install', 'shop', './chart', '-n', ns], { cwd, env: { ...env, HOME: cwd } }),
  )
  const record = await cluster.get({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: ns, name: 'sh.helm.release.v1.shop.v1' },
  })

  const { upgrades } = await planEdits(
    [record],
    [{ verb: 'patch', object: await cluster.get(web), edits: { '/spec/replicas': 2 } }],
  )
  expect(upgrades).toMatchObject([{ values: [{ path: ['size'], value: 2 }], hooks: ['ConfigMap note (pre-upgrade)'] }])
  const caller = await callerFor(cluster.kubeconfig)
  const reader = await cluster.user(ns, [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list'] }])
  await expect(
    upgradeRelease({ ...caller, impersonate: true, user: reader.username }, upgrades[0], []),
  ).rejects.toMatchObject({ code: 'forbidden' })
  expect(await upgradeRelease(caller, upgrades[0], [])).toBe(2)
  expect((await cluster.get(web)).spec.replicas).toBe(2)
  await expect(upgradeRelease(caller, upgrades[0], [])).rejects.toMatchObject({ code: 'review-changed' })
})
