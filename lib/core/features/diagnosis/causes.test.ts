import { describe, expect, test } from 'vitest'
import { podRow } from '@/lib/core/features/pods/pod-row'
import { factsOf } from '@/test/listed-facts'
import { findStrayServices } from './empty-service'
import { groupFindings } from './findings'
import { podSymptoms } from './pod-causes'
import { changeJustBefore, findOutsideRevision, JUST_BEFORE_MS } from './suspect'
import { refusal } from './workload-causes'

const NOW = Date.parse('2026-01-01T12:00:00Z')
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString()
const facts = { ...factsOf([]), now: NOW }

function symptomsOf(
  container,
  { spec = {}, status = {}, warnings = [] as any[], metadata = {}, node = undefined } = {},
) {
  const pod: any = {
    metadata: { namespace: 'shop', name: 'web-0', creationTimestamp: ago(3600), ...metadata },
    spec: { nodeName: 'node-a', containers: [{ name: 'app', image: 'example.com/app:1', ...spec }] },
    status: {
      phase: 'Running',
      containerStatuses: container && [{ name: 'app', restartCount: 0, ...container }],
      ...status,
    },
  }
  const events = warnings.map((event) => ({ container: 'app', count: 1, firstAt: NOW, lastAt: NOW, ...event }))
  const conditions = node && [{ type: node[0], status: node[1], message: 'the kubelet says so' }]
  const get: any = () => ({ value: { status: { conditions } } })
  return podSymptoms({ facts: node ? { ...facts, get } : facts, pod, warningsOf: () => events })
}

const waiting = (reason, message?) => ({ state: { waiting: { reason, message } } })
const running = (seconds) => ({ state: { running: { startedAt: ago(seconds) } } })
const lastExit = (exitCode, seconds = 5, reason = 'Error') => ({
  restartCount: 3,
  lastState: { terminated: { exitCode, reason, finishedAt: ago(seconds) } },
})

describe('a container that exits', () => {
  test('is one finding all the way round its loop', () => {
    const stages = [
      { ...lastExit(1), ...running(1), ready: true },
      { ...lastExit(1), ...running(1) },
      { ...lastExit(1), ...waiting('CrashLoopBackOff') },
      { restartCount: 3, state: lastExit(1).lastState },
    ]
    const sightings = stages.map((stage, index) => ({ pod: `web-${index}`, symptom: symptomsOf(stage)[0] }))
    expect(groupFindings(facts, 'shop', sightings)).toMatchObject([
      { headline: 'Container app keeps crashing with exit code 1.', podCount: 4, endedAt: undefined },
    ])
    expect(sightings.map(({ symptom }) => symptom.run!.previous)).toEqual([true, true, true, false])
  })

  test('different exit codes are different findings', () => {
    const sightings = [1, 127].map((code) => ({ symptom: symptomsOf({ ...lastExit(code), ...running(1) })[0] }))
    expect(groupFindings(facts, 'shop', sightings)).toHaveLength(2)
  })

  test('out of memory names the limit, is past once it is ready again, and then fades', () => {
    const spec = { resources: { limits: { memory: '128Mi' } } }
    const after = (seconds) =>
      symptomsOf({ ...lastExit(137, seconds, 'OOMKilled'), ...running(seconds), ready: true }, { spec })
    expect(after(60)).toMatchObject([
      { headline: 'Container app ran out of memory at its limit of 128Mi.', endedAt: NOW - 60_000 },
    ])
    expect(after(3600)).toEqual([])
  })

  test('blames the liveness probe only for an exit that the kubelet could have caused', () => {
    const warnings = [{ reason: 'Unhealthy', message: 'Liveness probe failed: timeout' }]
    const cause = (code) => symptomsOf({ ...lastExit(code), ...waiting('CrashLoopBackOff') }, { warnings })[0].cause
    expect([cause(137), cause(1)]).toEqual(['failing-probe', 'crash-loop'])
  })

  test('an old crash does not hide that its image has gone', () => {
    expect(symptomsOf({ ...lastExit(1), ...waiting('ErrImagePull') })).toMatchObject([{ cause: 'image-pull' }])
  })
})

test.for([
  ['pull access denied, repository does not exist', 'refuses access'],
  ['429 Too Many Requests', 'limiting pulls'],
  ['code = NotFound desc = no match for platform in manifest: not found', 'platform'],
  ['manifest unknown', 'does not have it'],
  ['x509: certificate signed by unknown authority', 'does not trust'],
  ['dial tcp: lookup example.com: no such host', 'cannot reach'],
])('a pull that says "%s": %s', ([said, words]) => {
  const warnings = [{ reason: 'Failed', message: `Failed to pull image "example.com/app:1": ${said}` }]
  expect(symptomsOf(waiting('ImagePullBackOff', 'Back-off'), { warnings })[0].headline).toContain(words)
})

test.for([
  ['secret "db" not found', 'Secret db does not exist.'],
  ['configmap "flags" not found', 'ConfigMap flags does not exist.'],
  ["couldn't find key url in Secret shop/db", 'Secret db has no key url.'],
  ['container has runAsNonRoot and image will run as root', 'Container app must not run as root, and its image may.'],
])('%s', ([said, headline]) => {
  expect(symptomsOf(waiting('CreateContainerConfigError', said))).toMatchObject([{ headline, evidence: [said] }])
})

test('a lack of room outranks the control plane’s taint, and shows the requests', () => {
  const said = '0/3 nodes are available: 1 node(s) had untolerated taint, 2 Insufficient cpu.'
  const conditions = [
    { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: `${said} preemption: 0/3` },
  ]
  const found = symptomsOf(undefined, { spec: { resources: { requests: { cpu: '64' } } }, status: { conditions } })
  expect(found).toMatchObject([
    { headline: expect.stringContaining('room'), evidence: [said, 'Container app requests cpu 64.'] },
  ])
})

test('a pod that is starting or stopping is no trouble', () => {
  const spec = { readinessProbe: { httpGet: { port: 80 } } }
  const warnings = [{ reason: 'Unhealthy', message: 'Readiness probe failed: connection refused' }]
  expect(symptomsOf(waiting('ContainerCreating'))).toEqual([])
  expect(symptomsOf(running(5), { spec, warnings })).toEqual([])
  expect(symptomsOf({ state: lastExit(143).lastState }, { metadata: { deletionTimestamp: ago(1) } })).toEqual([])
  expect(symptomsOf(running(300), { spec })).toMatchObject([{ cause: 'failing-probe' }])
})

test('an unwell node is the cause for its unready pods, but pressure does not explain a wrong image', () => {
  const [pressure, down] = [
    ['DiskPressure', 'True'],
    ['Ready', 'False'],
  ]
  const pull = waiting('ErrImagePull', 'not found')
  const evicted = { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: ephemeral-storage.' }
  expect(symptomsOf(pull, { node: down })).toMatchObject([{ headline: 'Node node-a is not ready.' }])
  expect(symptomsOf(undefined, { node: pressure, status: evicted })).toMatchObject([
    { cause: 'node-pressure', evidence: ['the kubelet says so', expect.stringContaining('evicted')] },
  ])
  expect(symptomsOf(pull, { node: pressure })).toMatchObject([
    { cause: 'image-pull', evidence: expect.arrayContaining(['Node node-a is under disk pressure.']) },
  ])
  const starting = (seconds) => symptomsOf(undefined, { node: pressure, metadata: { creationTimestamp: ago(seconds) } })
  expect([starting(5).length, starting(300).length]).toEqual([0, 1])
  const status = { conditions: [{ type: 'Ready', status: 'True' }] }
  expect(symptomsOf({ ...running(300), ready: true }, { node: pressure, status })).toEqual([])
})

test('a lost node, and a reason that has no rule, still get a finding', () => {
  expect(symptomsOf(running(300), { status: { phase: 'Unknown' } })).toMatchObject([{ cause: 'node-lost' }])
  expect(symptomsOf(waiting('PreStartHookError', 'no'))[0].evidence).toEqual([
    'container app is in PreStartHookError: no',
  ])
})

test.for([
  [
    'exceeded quota: team, requested: requests.cpu=1, used: requests.cpu=1500m, limited: requests.cpu=2',
    'Quota team has no room for another pod: requests.cpu is at 1500m of 2.',
  ],
  ['failed quota: team: must specify limits.cpu for: app', 'Quota team refuses pods that do not state'],
  ['maximum cpu usage per Container is 1, but limit is 2', 'LimitRange'],
  ['violates PodSecurity "restricted:latest": runAsNonRoot != true', 'the restricted level'],
  ['unable to validate against any security context constraint: [provider]', 'No security context constraint allows'],
  ['error looking up service account shop/web: serviceaccount "web" not found', 'ServiceAccount web does not exist.'],
  ['admission webhook "policy.example.com" denied the request', 'refuses to create'],
])('admission says %s', ([said, headline]) => {
  expect(refusal(`pods "web-0" is forbidden: ${said}`).headline).toContain(headline)
})

describe('the change just before', () => {
  const change = (id, seconds, rest = {}): any => ({
    id,
    createdAt: ago(seconds),
    state: 'done',
    intent: { type: 'scale' },
    steps: [{ verb: 'patch', state: 'done' }],
    ...rest,
  })

  test('is the last that wrote before the trouble began', () => {
    const unwritten = change('failed', 10, { steps: [{ verb: 'patch', state: 'pending' }] })
    expect(changeJustBefore([change('after', -30), unwritten, change('last', 20), change('old', 90)], NOW)?.id).toBe(
      'last',
    )
  })

  test('is none if that was long before, or no longer stands', () => {
    const undo = change('undo', -30, { intent: { type: 'undo', change: 'a' } })
    expect(changeJustBefore([change('a', JUST_BEFORE_MS / 1000 + 1)], NOW)).toBeUndefined()
    expect(changeJustBefore([undo, change('a', 20), change('b', 40)], NOW)).toBeUndefined()
    expect(changeJustBefore([change('a', 20, { state: 'reverted' })], NOW)).toBeUndefined()
  })
})

describe('a list’s row', () => {
  const rowOf = (container, spec = {}, status = {}) =>
    podRow({
      metadata: { name: 'web-0', creationTimestamp: ago(5) },
      spec: { containers: [{ name: 'app', ...spec }] },
      status: { phase: 'Running', containerStatuses: [{ name: 'app', restartCount: 0, ...container }], ...status },
    } as any)

  test('has the headline of the app’s page, all the way round a crash loop', () => {
    for (const stage of [waiting('CrashLoopBackOff'), running(1)]) {
      const container = { ...lastExit(1), ...stage }
      expect(rowOf(container)).toMatchObject({
        health: 'failing',
        trouble: { headline: symptomsOf(container)[0].headline },
      })
    }
  })

  test('knows when an unready pod stops counting as starting', () => {
    expect(rowOf(running(5), { readinessProbe: { initialDelaySeconds: 30 } })).toMatchObject({
      health: 'progressing',
      trouble: { headline: expect.stringContaining('fails its readiness probe'), dueAt: NOW + 85_000 },
    })
  })

  test('holds nothing against the app for an evicted or a starting pod', () => {
    expect(rowOf({}, {}, { phase: 'Failed', reason: 'Evicted' }).trouble).toBeUndefined()
    expect(rowOf(waiting('ContainerCreating')).trouble).toBeUndefined()
  })
})

test.for([
  ['a misspelt selector', { name: 'web', selector: { app: 'wbe' } }, 1],
  ['the same under another name', { name: 'public', labels: { app: 'web' }, selector: { app: 'wbe' } }, 1],
  ['a right selector', { name: 'web', selector: { app: 'web' } }, 0],
  ['no selector', { name: 'web' }, 0],
  ['another workload’s pods', { name: 'web', selector: { app: 'green' } }, 0],
  [
    'a role that no pod has now',
    { name: 'replicas', labels: { app: 'web' }, selector: { app: 'web', role: 'replica' } },
    0,
  ],
  ['another app’s Service', { name: 'db', selector: { app: 'db' } }, 0],
] as any[])('a Service is held against its app, or not: %s', ([, service, count]) => {
  const workloads: any[] = ['web', 'green'].map((name) => ({ name, ready: 1, podLabels: { app: name } }))
  expect(findStrayServices([service], workloads)).toHaveLength(count)
})

test('a revision from kubectl takes the blame off the release before it', () => {
  const wrote = (manager, seconds, field = 'f:template') => ({
    manager,
    time: ago(seconds),
    fieldsV1: { 'f:spec': { [field]: {} } },
  })
  const outside = (...managedFields) =>
    findOutsideRevision({ metadata: { creationTimestamp: ago(900), managedFields } } as any)
  const release: any = { id: 'a', createdAt: ago(60), intent: {}, steps: [{ verb: 'patch', state: 'done' }] }
  const revision = outside(wrote('trimtab', 60), wrote('kubectl-set', 30))
  expect(revision).toEqual({ by: 'kubectl-set', at: NOW - 30_000 })
  expect(changeJustBefore([release], NOW, revision!.at)).toBeUndefined()
  expect(outside(wrote('trimtab', 60), wrote('kubectl-set', 90), wrote('kubectl', 5, 'f:replicas'))).toBeUndefined()
  expect(outside(wrote('kubectl-create', 900))).toBeUndefined()
})
