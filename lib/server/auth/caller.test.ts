import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { changeSettings, scratchFolder } from '@/test/caller'
import { resolveCaller } from './caller'
import { clusterNames } from '@/lib/server/clusters'

const kubeconfig = join(scratchFolder(), 'config')
const contexts = ['east', 'west'].map((name) => ({ name, context: { cluster: 'lab' } }))
const clusters = [{ name: 'lab', cluster: { server: 'https://never-called.invalid' } }]
writeFileSync(kubeconfig, JSON.stringify({ 'current-context': 'west', clusters, contexts }))
changeSettings({ kubeconfig, token: 'launch' })

const cookie = 'other=1; trimtab-3000=launch'
const authorization = 'Bearer launch'
const origin = 'http://127.0.0.1:3000'

function outcomeOf(method: string, headers: Record<string, string>, cluster?: string) {
  return resolveCaller({ method, cluster, headers: new Headers({ host: '127.0.0.1:3000', ...headers }) }).then(
    (caller) => caller.cluster,
    (error) => `${error.status} ${error.code}`,
  )
}

test.each<[string, Record<string, string>, string]>([
  ['GET', { cookie }, 'west'],
  ['GET', { cookie, host: 'LOCALHOST:3000' }, 'west'],
  ['GET', { cookie, host: '[::1]:3000' }, 'west'],
  ['POST', { cookie, origin }, 'west'],
  ['POST', { authorization: 'bearer  launch' }, 'west'],
  ['GET', {}, '401 signed-out'],
  ['POST', {}, '401 signed-out'],
  ['GET', { cookie: 'trimtab-3001=launch' }, '401 signed-out'],
  ['GET', { cookie, authorization: 'Bearer wrong' }, '401 signed-out'],
  ['POST', { cookie }, '403 wrong-origin'],
  ['POST', { cookie, origin: 'null' }, '403 wrong-origin'],
  ['POST', { cookie, origin: 'http://127.0.0.1:3001' }, '403 wrong-origin'],
  ['GET', { authorization, origin: 'https://example.com' }, '403 wrong-origin'],
  ['GET', { authorization, host: 'example.com:3000' }, '403 wrong-host'],
  ['GET', { cookie, host: 'localhost.example.com:3000' }, '403 wrong-host'],
  ['GET', { cookie, host: 'example.com:3000', 'x-forwarded-host': '127.0.0.1:3000' }, '403 wrong-host'],
])('%s with %j gives %s', async (method, headers, outcome) => expect(await outcomeOf(method, headers)).toBe(outcome))

test('--public-url adds a host', async () => {
  onTestFinished(changeSettings({ publicUrl: 'https://trimtab.example.com' }))
  const headers = { host: 'trimtab.example.com', origin: 'https://trimtab.example.com', cookie: 'trimtab-token=launch' }
  expect(await outcomeOf('POST', headers)).toBe('west')
})

test('every context is a cluster, the current one first, and only a caller learns their names', async () => {
  expect(clusterNames()).toEqual(['west', 'east'])
  expect(await outcomeOf('GET', { cookie }, 'east')).toBe('east')
  expect(await outcomeOf('GET', { cookie }, 'north')).toBe('404 unknown-cluster')
  expect(await outcomeOf('GET', {}, 'north')).toBe('401 signed-out')
})
