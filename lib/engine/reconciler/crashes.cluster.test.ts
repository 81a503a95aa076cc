import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { Problem } from '@/lib/core/model/problem'
import { canFinish } from '@/lib/core/model/progress'
import { intentSchema } from '@/lib/core/registry'
import { createEngine, type Engine } from '@/lib/engine/engine'
import { fileStore } from '@/lib/engine/store/file-store'
import { kubeWriter } from '@/lib/engine/writers/kube/kube-writer'
import type { Writer } from '@/lib/engine/writers/writer'
import { partsFromSettings } from '@/lib/server/engine'
import { callerFor, scratchFolder } from '@/test/caller'
import { targetOf } from '@/test/changes'
import { testClock } from '@/test/clock'
import { connect, deployment, eventually } from '@/test/cluster'
import { startProxy } from '@/test/proxy'

const cluster = connect()
const proxy = await startProxy(cluster.kubeconfig)
afterAll(proxy.close)

/** What happens at one of a run's saves or writes. */
const FAULTS = ['crash-before', 'crash-after', 'lose-reply', 'refuse', 'takeover'] as const
const run = fc.array(fc.option(fc.constantFrom(...FAULTS), { freq: 2, nil: undefined }), {
  minLength: 10,
  maxLength: 10,
})
const never = () => new Promise<never>(() => {})

test.concurrent.for(
  fc.sample(run, { seed: 11, numRuns: 20, unbiased: true }).map((faults, index) => ({ faults, index })),
)(
  'whatever the crashes, takeovers and lost replies, each step happens once and the change ends: run $index',
  async ({ faults, index }) => {
    const ns = await cluster.namespace()
    const apps = await Promise.all(
      ['a', 'b', 'c'].map(async (name) => cluster.ready(await cluster.create(deployment(ns, name, { replicas: 0 })))),
    )
    const intents = apps.map((app) => ({
      type: 'configure',
      target: targetOf(app),
      settings: { image: 'registry.example.com/app:2' },
    }))
    const [folder, caller] = [scratchFolder(), await callerFor(proxy.kubeconfig)]
    const engines: Engine[] = []
    const script = [...faults]
    const dead = new Set<Engine>()
    let current: Engine

    function boot() {
      /** One save or write, under the next fault of the script. */
      async function faulty(act, lost) {
        const fault = dead.has(engine) ? 'crash-before' : script.shift()
        if (fault === 'refuse') throw new Problem(503, 'unreachable', 'It is away.')
        if (fault === 'takeover') {
          // It stalls past its lease, and then goes on as if nothing had happened.
          boot()
          await sleep(300)
        }
        const result = fault === 'crash-before' ? undefined : await (fault === 'lose-reply' ? lost : act)()
        if (!fault?.startsWith('crash')) return result
        if (!dead.has(engine)) boot()
        dead.add(engine)
        engine.close()
        return never()
      }
      const store = fileStore(folder)
      const saving = (save) =>
        faulty(save, () => save().then(() => Promise.reject(new Problem(503, 'store-unavailable', 'No reply.'))))
      const changes = {
        ...store,
        create: (id, text) => saving(() => store.create(id, text)),
        replace: (id, version, text) => saving(() => store.replace(id, version, text)),
      }
      function apply(...given: Parameters<Writer['apply']>) {
        const act = () => kubeWriter.apply(...given)
        const name = given[1].object.metadata.name
        return faulty(
          act,
          () => (
            proxy.loseReply(
              ({ method, url }) =>
                method === 'PATCH' && url.includes(`/${ns}/deployments/${name}`) && !url.includes('dryRun'),
            ),
            act()
          ),
        )
      }
      // Each process runs a minute after the one before, so the lease of that one has lapsed.
      const engine = createEngine({
        ...partsFromSettings(),
        connect: undefined,
        stores: { changes, requests: fileStore(scratchFolder()) },
        writers: { kube: { ...kubeWriter, apply } },
        watchers: [caller],
        clock: testClock(engines.length * 60_000),
      })
      engines.push((current = engine))
    }

    boot()
    let sent: { engine: Engine; settled: boolean } | undefined
    function send(subject) {
      const attempt = (sent = { engine: current, settled: false })
      current
        .apply(caller, subject)
        .catch(() => {})
        .finally(() => (attempt.settled = true))
    }
    try {
      const change = await eventually(async () => {
        const [found, ...others] = (await current.listChanges(caller)).changes
        const idle = !sent || sent.settled || dead.has(sent.engine)
        if (!found && idle) send({ intent: intentSchema.parse({ type: 'set', name: `Run ${index}`, intents }) })
        if (found && canFinish(found) && (idle || sent!.engine !== current)) send({ finish: found.id })
        expect({ found, others }).toMatchObject({ found: { state: 'done' }, others: [] })
        return found
      }, 60_000)
      expect(change.steps.map(({ object, state }) => [object.name, state]).sort()).toEqual(
        ['a', 'b', 'c'].map((name) => [name, 'done']),
      )
      const written = proxy.requests.filter(
        ({ method, url }) => method === 'PATCH' && url.includes(`/${ns}/`) && !url.includes('dryRun'),
      )
      for (const app of apps) {
        const { spec } = await cluster.ready(app)
        expect(spec.template.spec.containers[0].image).toBe('registry.example.com/app:2')
      }
      expect(
        written
          .filter(({ status }) => status === 200)
          .map(({ path }) => path)
          .sort(),
      ).toEqual(apps.map(({ metadata }) => `/apis/apps/v1/namespaces/${ns}/deployments/${metadata.name}`))
    } finally {
      for (const engine of engines) engine.close()
    }
  },
)

test('a stalled write that lands just ahead of a Finish stays in the record', async ({ onTestFinished }) => {
  const ns = await cluster.namespace()
  const apps = await Promise.all(['a', 'b'].map((name) => cluster.create(deployment(ns, name, { replicas: 0 }))))
  const intents = apps.map((app) => ({ type: 'configure', target: targetOf(app), settings: { image: 'app:2' } }))
  const [folder, caller] = [scratchFolder(), await callerFor(proxy.kubeconfig)]
  function boot(lateMs: number, apply: Writer['apply']) {
    const engine = createEngine({
      ...partsFromSettings(),
      connect: undefined,
      stores: { changes: fileStore(folder), requests: fileStore(scratchFolder()) },
      writers: { kube: { ...kubeWriter, apply } },
      clock: testClock(lateMs),
    })
    onTestFinished(() => engine.close())
    return engine
  }
  const stalled: Parameters<Writer['apply']>[] = []
  const first = boot(0, (...given) => (stalled.push(given), never()))
  void first.apply(caller, { intent: intentSchema.parse({ type: 'set', name: 'Late', intents }) })
  await eventually(() => stalled.length > 0)
  first.close()

  const second = boot(60_000, async (...given) => {
    for (const late of stalled.splice(0)) await kubeWriter.apply(...late)
    return kubeWriter.apply(...given)
  })
  const [{ id }] = (await second.listChanges(caller)).changes
  const finish = () => second.apply(caller, { finish: id })
  expect(await eventually(finish)).toMatchObject({ state: 'interrupted' })
  const { steps } = await finish()
  expect(steps.map(({ object, state }) => `${object.name} ${state}`)).toEqual(['a done', 'b done'])
})
