import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { APPLICATION, DEPLOYMENT, deployment } from '../test/cluster'
import { startGitea } from '../test/gitea'
import { expectAccessible } from './support/accessible'
import { expectDone, open, outcomeOf, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('the sandbox’s Helm app names its line, shows the diff, and is changed by a commit', async ({ page, cluster }) => {
  await cluster.ready({ ...DEPLOYMENT, namespace: 'search', name: 'search' }, 2)
  await open(page, '/apps/search/deployment/search')
  const card = page.getByRole('group', { name: 'Replicas' })
  await expect(card).toContainText('apps.git · search/prod/values.yaml:2')
  await card.getByRole('slider').press('ArrowRight')
  await expect(reviewOf(page).getByRole('figure')).toContainText('- replicaCount: 2+ replicaCount: 3')
  await expectAccessible(page, 'main')
  await reviewOf(page).getByRole('button', { name: 'Apply' }).click()
  await expectDone(page)
  await expect(card).toContainText('3/3 ready')
})

test('an incident’s change shows its pull request and its hold, until the merge', async ({ page, cluster, start }) => {
  const [dir, ns] = [mkdtempSync(join(tmpdir(), 'trimtab-gitea-')), await cluster.namespace()]
  const gitea = await startGitea(dir)
  const git = (...args: string[]) =>
    promisify(execFile)('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: dir })
  writeFileSync(join(dir, 'web.json'), JSON.stringify(deployment(ns, 'web'), undefined, 2))
  await git('init', '-b', 'main')
  await git('add', 'web.json')
  await git('commit', '-m', 'Add web')
  await git('push', gitea.remote('apps'), 'main')
  await gitea.created('apps')
  const application = await cluster.create({
    ...APPLICATION,
    metadata: { namespace: 'argocd', name: ns },
    spec: {
      source: { repoURL: `${gitea.entry.url}apps.git`, path: '.' },
      destination: { name: 'in-cluster', namespace: ns },
      syncPolicy: { automated: { selfHeal: true } },
    },
  })
  try {
    writeFileSync(join(dir, 'config.yaml'), JSON.stringify({ git: [gitea.entry] }))
    const own = await start(['--kubeconfig', cluster.kubeconfig, '--config', join(dir, 'config.yaml')])
    await cluster.ready({ ...DEPLOYMENT, namespace: ns, name: 'web' })
    await open(page, own.launchUrl)
    await open(page, `${own.url}/apps/${ns}/deployment/web`)
    const card = page.getByRole('group', { name: 'Replicas' })
    await card.getByRole('slider').press('ArrowRight')
    await reviewOf(page).getByLabel('Through what').selectOption('both')
    await expect(reviewOf(page)).toContainText('Trimtab holds off')
    await reviewOf(page).getByRole('button', { name: 'Apply' }).click()
    await expect(outcomeOf(page)).toContainText('Waiting for a review')
    await expect(card.getByRole('link', { name: 'Pull request #1' })).toHaveAttribute('href', /apps\/pulls\/1$/)

    await open(page, own.url)
    const waiting = page.getByRole('list', { name: 'Needs you' })
    await expect(waiting).toContainText(`Argo CD application ${ns} is held off.`)
    await expectAccessible(page, 'main')
    await gitea.merge('apps', 1, 'squash')
    await expect(waiting.getByText(`${ns} is held off`)).toBeHidden()
    expect((await cluster.get(application)).spec).toEqual(application.spec)
  } finally {
    await cluster.delete(application)
    await gitea.stop()
    rmSync(dir, { recursive: true, force: true })
  }
})
