// What earlier releases stored, in the store and on objects, must open and work. The fixtures are never edited.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { CHANGE_FORMAT } from '@/lib/core/model/change'
import { settings } from '@/lib/engine/runtime/settings'
import { openSignIn } from '@/lib/server/auth/sign-ins'
import { changeSettings, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, DEPLOYMENT, hpa, manifest, ROUTE, SERVICE } from '@/test/cluster'
import { INGRESS, tlsSecret } from '@/test/exposure'
import { unseal } from './seal'
import { openStore } from './store'

const KEY = 'the key that seals the fixtures in test/formats'
const cluster = connect()
const fixture = (name: string) => readFileSync(`test/formats/${name}`, 'utf8').trim()
const linesOf = (text: string) => text.split('\n').map((line) => JSON.parse(line))

/** Puts the objects into a new namespace, and the history into a new store, with the uids that they have now. */
async function restore() {
  changeSettings({ stateDir: scratchFolder() })
  writeFileSync(join(settings().stateDir, 'seal.key'), KEY)
  const ns = await cluster.namespace()
  let history = fixture('changes-1.jsonl').replaceAll('stored-1', ns)
  // Undo asks for its old node ports, which any other test may have drawn. The server hands out the lowest ones last.
  history = history.replaceAll(':32380', ':30080').replaceAll(':32012', ':30081')
  for (const { metadata, ...rest } of linesOf(fixture('annotated-1.jsonl').replaceAll('stored-1', ns))) {
    const made = await cluster.create({ ...rest, metadata: { ...metadata, uid: undefined } })
    history = history.replaceAll(metadata.uid, made.metadata.uid)
  }
  await cluster.create(tlsSecret(ns, 'shop-tls'))
  const records = linesOf(history)
  for (const record of records) await openStore('changes').create(record.id, JSON.stringify(record))
  const shop = (type) => manifest(type, ns, 'shop')
  return { ns, records, shop, portal: await portalFor(cluster.kubeconfig) }
}

test('changes of format 1 open whole, and can be undone', async () => {
  const { ns, records, shop, portal } = await restore()
  expect(await portal.engine.listChanges(portal.caller)).toMatchObject({
    changes: records.toReversed().map((record) => ({ ...record, format: CHANGE_FORMAT })),
    faults: [],
  })

  const [scale, serviceType, entryPoint, , unautoscale, stop] = records
  await portal.undo(stop)
  await portal.undo(scale)
  expect((await cluster.get(shop(DEPLOYMENT))).spec.replicas).toBe(1)
  await portal.undo(serviceType)
  expect((await cluster.get(shop(SERVICE))).spec.loadBalancerSourceRanges).toEqual(['192.0.2.0/24'])
  await portal.undo(entryPoint)
  expect((await cluster.get(shop(INGRESS))).spec.tls[0].secretName).toBe('shop-tls')
  await portal.undo(unautoscale)
  expect((await cluster.get(hpa(ns, 'shop'))).spec).toMatchObject({ minReplicas: 3, maxReplicas: 5 })
})

test.for([
  ['applying', 'started', 'interrupted'],
  ['converging', 'done', 'done'],
] as const)('a change of format 1 that was left %s is taken up', async ([state, stepState, outcome]) => {
  const { records, shop, portal } = await restore()
  const [scale] = records
  const before = scale.steps[0].fields[0]
  await cluster.patch(shop(DEPLOYMENT), { spec: { replicas: state === 'applying' ? before.before : before.after } })
  const now = new Date().toISOString()
  const steps = [{ ...scale.steps[0], state: stepState }]
  const runner = { host: 'a-replica-that-has-gone', pid: 1, beat: 0 }
  const left = { ...scale, id: 'left', state, steps, runner, createdAt: now, appliedAt: Date.now() }
  await openStore('changes').create(left.id, JSON.stringify(left))
  await portal.reaches(left, outcome)
  if (outcome === 'interrupted') await portal.reaches(await portal.engine.apply(portal.caller, { finish: left.id }))
  expect((await cluster.get(shop(DEPLOYMENT))).spec.replicas).toBe(before.after)
  // The last release names a record of a later format, and leaves it untouched.
  expect(JSON.parse((await openStore('changes').get(left.id))!.text).format).toBe(CHANGE_FORMAT)
  await portal.undo(left)
  expect((await cluster.get(shop(DEPLOYMENT))).spec.replicas).toBe(before.before)
})

test('annotations of format 1 restore what they kept', async () => {
  const { shop, portal } = await restore()
  await portal.change({ type: 'start', target: targetOf(shop(DEPLOYMENT)) })
  expect((await cluster.get(shop(DEPLOYMENT))).spec.replicas).toBe(3)
  await portal.change({ type: 'service-type', target: targetOf(shop(SERVICE)), to: 'LoadBalancer' })
  expect((await cluster.get(shop(SERVICE))).spec).toMatchObject({
    loadBalancerSourceRanges: ['192.0.2.0/24'],
    externalTrafficPolicy: 'Local',
  })
  const { steps } = await portal.review({ type: 'entry-point', target: targetOf(shop(ROUTE)), to: 'Ingress' })
  expect(steps.find(({ object }) => object.kind === 'Ingress')!.fields).toContainEqual({
    path: '/spec',
    after: expect.objectContaining({ ingressClassName: 'nginx' }),
  })
})

test('a sealed intent and a sign-in of format 1 open with their key', async () => {
  const { records } = await restore()
  expect(JSON.parse((await unseal(records.at(-1).sealedIntent))!)).toMatchObject({
    type: 'deploy',
    values: { env: { GREETING: 'sealed in the record' } },
  })
  onTestFinished(changeSettings({ team: true, cookieKey: KEY }))
  expect(await openSignIn({ id: 'fixture', version: '1', text: fixture('sign-in-1.json') })).toEqual({
    id: 'fixture',
    user: 'oidc:developer',
    groups: ['oidc:team-a'],
    subject: 'developer',
    refreshToken: 'refresh',
    renewAt: 1772442240000,
    expiresAt: 1772442300000,
    endsAt: 1772485200000,
  })
})
