import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, describe, expect, test } from 'vitest'
import { intentSchema } from '@/lib/core/registry'
import { actAs } from '@/lib/engine/caller'
import { scratchFolder } from '@/test/caller'
import { connect, eventually } from '@/test/cluster'
import { startGitea } from '@/test/gitea'
import { FILES, gitScene } from '@/test/gitops'

const cluster = connect()
const gitea = await startGitea(scratchFolder())
afterAll(gitea.stop)

const OVERLAY = 'prod/kustomization.yaml'
const pulls = (name: string) => gitea.call('GET', `${name}/pulls?state=all`)

describe.concurrent('a pull request', () => {
  test.for([
    { how: 'squash', flux: false },
    { how: 'rebase', flux: true },
  ])('is followed across a restart, a month and a $how to the pods', async ({ how, flux }, context) => {
    const { ns, target, apply, scale, count, engine, boot, clock, commit, git } = await gitScene(context, {
      gitea,
      flux,
    })
    const change = await apply(scale(2, { reason: '@ops /close' }))
    expect(change).toMatchObject({ state: 'awaiting-merge', pullRequest: { number: 1 } })
    expect(change.message).toMatch(/Waiting for a review/)
    const [pull] = await pulls(ns)
    expect(pull.body).toContain('    @ops /close')
    expect(pull.body).toContain('spec.replicas 1 -> 2')
    expect(pull.body).toContain(`change=${change.id}`)
    expect(await count()).toBe(1)

    engine.close()
    clock.advance(30 * 86_400_000)
    await commit({ 'README.md': 'Moved.\n' })
    await gitea.merge(ns, 1, how)
    const again = await boot()
    expect((await again.reaches(change)).syncedAt).toBeDefined()
    await cluster.ready(target, 2)
    expect(await git('show', `HEAD:${OVERLAY}`)).toBe(FILES[OVERLAY].replace('1 #', '2 #'))

    const undo = await again.apply({ type: 'undo', change: change.id })
    await gitea.merge(ns, undo.pullRequest!.number, how)
    await again.reaches(undo)
    expect(await count()).toBe(1)
    expect(await git('show', `HEAD:${OVERLAY}`)).toBe(FILES[OVERLAY])
  })

  test('that is closed cancels its change, and cancelling a change closes it', async (context) => {
    const { ns, apply, scale, reaches, engine, caller, count } = await gitScene(context, { gitea })
    const closed = await apply(scale(2))
    await gitea.call('PATCH', `${ns}/pulls/1`, { state: 'closed' })
    expect((await reaches(closed, 'cancelled')).message).toBe('Pull request #1 was closed without a merge.')
    const { id } = await apply(scale(3))
    expect((await engine.cancelChange(caller, id)).state).toBe('cancelled')
    expect((await pulls(ns)).map(({ state }) => state)).toEqual(['closed', 'closed'])
    expect(await count()).toBe(1)
  })

  test('gets a commit, and no forced push, when its branch moves under the line', async (context) => {
    const { ns, apply, scale, reaches, commit, git } = await gitScene(context, { gitea })
    const change = await apply(scale(2))
    const first = (await pulls(ns))[0].head.sha
    const moved = FILES[OVERLAY].replace('quiet at night', 'busy by day')
    await commit({ [OVERLAY]: moved })
    await eventually(async () => (await pulls(ns))[0].head.sha !== first)
    await gitea.merge(ns, 1)
    await reaches(change)
    expect(await git('show', `HEAD:${OVERLAY}`)).toBe(moved.replace('1 #', '2 #'))
    expect(await git('rev-list', 'HEAD')).toContain(first)
  })

  test('is opened once, though its reply is lost and the change is finished later', async (context) => {
    let link: 'up' | 'failing' | 'down' = 'failing'
    const relay = createServer(async (request, response) => {
      if (link === 'down') return void response.destroy()
      const { method, headers } = request
      const body = method === 'GET' ? undefined : Buffer.concat(await request.toArray())
      const reply = await fetch(new URL(request.url!, gitea.entry.url), { method, body, headers: headers as any })
      if (link === 'failing' && method === 'POST') return void ((link = 'down'), response.destroy())
      response.writeHead(reply.status).end(await reply.text())
    }).listen(0, '127.0.0.1')
    context.onTestFinished(() => void relay.close())
    await once(relay, 'listening')
    const entry = { ...gitea.entry, api: `http://127.0.0.1:${(relay.address() as any).port}/api/v1` }
    const { ns, apply, scale, engine, caller, reaches } = await gitScene(context, { gitea: { ...gitea, entry } })
    const change = await apply(scale(2))
    expect(change.state).toBe('interrupted')
    link = 'up'
    expect((await engine.apply(caller, { finish: change.id })).pullRequest!.number).toBe(1)
    expect(await pulls(ns)).toHaveLength(1)
    await gitea.merge(ns, 1)
    await reaches(change)
  })

  test('is opened for each repository of a set, and one that is closed withdraws the rest', async (context) => {
    const [a, b] = await Promise.all([gitScene(context, { gitea }), gitScene(context, { gitea })])
    const image = { type: 'configure', target: a.target, settings: { image: 'registry.example.com/app:2' } }
    const change = await a.apply({ type: 'set', name: 'Sale', intents: [a.scale(2), image, b.scale(3)] })
    expect(change.pullRequests).toHaveLength(2)
    const [[first], [second]] = await Promise.all([pulls(a.ns), pulls(b.ns)])
    expect(first.body).toContain('app:2')
    expect(second.body).not.toContain(a.ns)
    await gitea.call('PATCH', `${b.ns}/pulls/1`, { state: 'closed' })
    await a.reaches(change, 'cancelled')
    expect((await pulls(a.ns)).map(({ state }) => state)).toEqual(['closed'])
  })

  test('needs only the right to read, names its author, and holds no env value', async (context) => {
    const { ns, target, engine, caller, reaches, git } = await gitScene(context, { gitea })
    const user = `${ns}@example.com`
    const env = { type: 'configure', via: 'git', target, settings: { env: { TOKEN: 'hunter2-hunter2' } } }
    const propose = (more = {}) =>
      engine.apply(actAs({ user }, caller), { intent: intentSchema.parse({ ...env, ...more }) })
    await expect(propose()).rejects.toMatchObject({ status: 403 })
    await cluster.grant({ kind: 'User', name: user }, ns, [
      { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] },
    ])
    await eventually(() => expect(propose()).rejects.toThrow('env-in-git'))
    await expect(propose({ accept: ['env-in-git'], via: 'both' })).rejects.toMatchObject({ status: 403 })
    const change = await propose({ accept: ['env-in-git'] })
    await gitea.merge(ns, 1, 'rebase')
    const record = await reaches(change)
    const log = await git('log', '-1')
    expect(log).toContain(`<${user}>`)
    expect(JSON.stringify([log, record, await pulls(ns)])).not.toContain('hunter2')
    expect((await cluster.get(target)).spec.template.spec.containers[0].env[0].value).toBe('hunter2-hunter2')
  })
})

describe.concurrent.for([
  { name: 'Argo CD', flux: false },
  { name: 'Flux', flux: true },
])('via both, $name', ({ flux }) => {
  test('is held off through a crash and another commit, until Git agrees', async (context) => {
    const scene = await gitScene(context, { gitea, flux })
    const { ns, holder, target, apply, scale, count, engine, boot, commit, synced } = scene
    const change = await apply(scale(2, { via: 'both' }))
    expect(change).toMatchObject({ state: 'awaiting-merge', holds: [{}] })
    engine.close()
    await commit({ 'base/service.yaml': FILES['base/service.yaml'].replace('port: 80', 'port: 81') })
    await synced()
    expect(await count()).toBe(2)

    const again = await boot()
    await gitea.merge(ns, 1, 'squash')
    await eventually(async () => !(await again.reaches(change)).holds)
    const after = await Promise.all([cluster.get(holder), cluster.get(target)])
    expect(after[0].spec).toEqual(holder.spec)
    expect(JSON.stringify(after.map(({ metadata }) => metadata.annotations))).not.toMatch(/holds|disabled/)
    expect(await count()).toBe(2)
  })

  test('puts the old value back once the pull request is closed', async (context) => {
    const { ns, target, apply, scale, count, reaches } = await gitScene(context, { gitea, flux })
    const change = await apply(scale(2, { via: 'both' }))
    expect(await count()).toBe(2)
    await gitea.call('PATCH', `${ns}/pulls/1`, { state: 'closed' })
    await eventually(async () => !(await reaches(change, 'cancelled')).holds)
    await cluster.ready(target, 1)
  })
})
