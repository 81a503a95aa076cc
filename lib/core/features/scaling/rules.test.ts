import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agreedTerms } from '@/lib/core/features/changes/agreed-terms'
import { judgeCheck } from '@/lib/core/features/changes/checks'
import { prepare } from '@/lib/core/features/changes/prepare'
import { planUndo } from '@/lib/core/features/changes/undo'
import { kindOf } from '@/lib/core/model/kinds'
import { refOf } from '@/lib/core/model/objects'
import { withValues } from '@/lib/core/model/pointer'
import { findIntent, intentSchema } from '@/lib/core/registry'
import { factsOf } from '@/test/listed-facts'
import { forecastQuota, withoutQuotaForecast } from './forecast'
import { scalingView } from './scaling-view'

function make(apiVersion, kind, name, rest: any = {}) {
  return {
    apiVersion,
    kind,
    ...rest,
    metadata: { namespace: 'team', name, uid: kind + name, generation: 1, ...rest.metadata },
  }
}

function workload(name, replicas, { kind = 'Deployment', pod = {}, spec = {}, status = {}, metadata = {} } = {}) {
  const containers = [{ name: 'app', image: 'app:1', resources: { requests: { cpu: '100m' } } }]
  const template = { metadata: { labels: { app: name } }, spec: { containers, ...pod } }
  return make('apps/v1', kind, name, {
    metadata,
    spec: { replicas, selector: { matchLabels: { app: name } }, template, ...spec },
    status: { observedGeneration: 1, replicas, readyReplicas: replicas, updatedReplicas: replicas, ...status },
  })
}

const set = (replicas, spec, status = {}) => workload('shop', replicas, { kind: 'StatefulSet', spec, status })
const quota = (hard, used = {}, spec = {}) => make('v1', 'ResourceQuota', 'limit', { spec, status: { hard, used } })
const scaleTargetRef = { kind: 'Deployment', name: 'shop' }
const hpa = () =>
  make('autoscaling/v2', 'HorizontalPodAutoscaler', 'auto', {
    spec: { scaleTargetRef, minReplicas: 4, maxReplicas: 8 },
  })
const scaledObject = (spec, annotations = {}) =>
  make('keda.sh/v1alpha1', 'ScaledObject', 'auto', { metadata: { annotations }, spec: { scaleTargetRef, ...spec } })
const codes = ({ warnings }) => warnings.map(({ code }) => code)
const said = ({ warnings, effects }: any) => [...warnings.map(({ message }) => message), ...effects].join(' ')

/** The pods that the operator gives web and task. */
const awxPods = ({ spec }) => [spec.web_replicas ?? spec.replicas, spec.task_replicas ?? spec.replicas]

/** Plans intents on the first of these objects, and writes their patches with every controller acting at once. */
function world(objects: any[], hidden: string[] = []) {
  const facts = () => {
    const [root] = objects
    const metadata = { ownerReferences: [{ ...refOf(root), uid: root.metadata.uid }] }
    const pods = root.kind === 'AWX' ? awxPods(root) : []
    const all = [
      ...objects,
      ...pods.map((count, index) => workload(`awx-${['web', 'task'][index]}`, count, { metadata })),
    ]
    const listed = factsOf(all)
    const resources = [{ ...kindOf(root), apiVersion: root.apiVersion, plural: '', namespaced: true, subresources: [] }]
    const guard =
      (read) =>
      (kind, ...rest) =>
        hidden.includes(kind.kind) ? { gap: 'forbidden' } : read(kind, ...rest)
    return { ...listed, resources, get: guard(listed.get), list: guard(listed.list) }
  }
  function review(type, more: any = {}): any {
    if (type === 'undo')
      return prepare(
        facts(),
        planUndo(more, facts(), () => expect.unreachable()),
      )
    const intent: any = intentSchema.parse({ type, target: refOf(objects[0]), ...more })
    return prepare(facts(), findIntent(type).plan(intent, facts()))
  }
  function apply(type, more?): any {
    const plan = review(type, more)
    for (const { object, edits } of plan.steps) {
      const index = objects.findIndex(({ metadata }) => metadata.uid === object.metadata.uid)
      objects[index] = withValues(objects[index], edits)
    }
    const steps = plan.recordSteps.map((step) => ({ ...step, state: 'done' }))
    return { ...plan, steps, state: 'done', intent: { type }, subject: refOf(plan.subject) }
  }
  return { objects, facts, review, apply }
}

function awx(spec) {
  const metadata = { labels: { 'app.kubernetes.io/operator-version': '2.19.1' } }
  return world([make('awx.ansible.com/v1beta1', 'AWX', 'awx', { metadata, spec: { replicas: 1, ...spec } })])
}

describe('done', () => {
  const partition = { updateStrategy: { rollingUpdate: { partition: 1 } } }
  const image = { settings: { image: 'app:2' } }

  it.for([
    ['partition', set(2, partition, { updatedReplicas: 1 }), /old version on pod shop-0.*only pod shop-1/],
    ['on-delete', set(2, { updateStrategy: { type: 'OnDelete' } }, { updatedReplicas: 0 }), /Delete its old pods/],
    ['paused', workload('shop', 2, { spec: { paused: true }, status: { updatedReplicas: 0 } }), /Resume/],
  ] as const)('is held back by %s for a release, and not for a count', ([code, object, words]) => {
    const { review, facts } = world([object])
    const plan = review('configure', image)
    expect(codes(plan)).toEqual([code])
    expect(said(plan)).toMatch(words)
    expect(said(plan)).not.toContain('are replaced')
    const check = { type: 'rollout', object: refOf(object) } as const
    expect(judgeCheck(facts(), check, 0).state).toBe('blocked')
    expect(judgeCheck(facts(), { ...check, replicas: 2 }, 0).state).toBe('met')
  })

  it('is not claimed between a partition’s new generation and its first new pod', () => {
    const object = set(2, partition, { updatedReplicas: 0 })
    expect(judgeCheck(world([object]).facts(), { type: 'rollout', object: refOf(object) }, 0).state).toBe('waiting')
  })

  it('is never claimed for a restart that replaces no pod', () => {
    expect(() => world([workload('shop', 0)]).review('restart')).toThrow('is stopped')
    expect(() => world([set(1, partition)]).review('restart')).toThrow('would replace no pod')
  })

  it.for(['gone', 'rollout', 'holds'])('is unknown for a %s check whose read is refused', (type) => {
    const shop = workload('shop', 1)
    expect(judgeCheck(world([shop], ['Deployment']).facts(), { type, object: refOf(shop) } as any, 0).state).toBe(
      'unknown',
    )
  })
})

describe('the forecast', () => {
  const cpu = quota({ 'requests.cpu': '1' }, { 'requests.cpu': '500m' })
  const kata = make('node.k8s.io/v1', 'RuntimeClass', 'kata', { overhead: { podFixed: { cpu: '400m' } } })
  const sandboxed = workload('shop', 1, { pod: { runtimeClassName: 'kata' } })
  const claim = { metadata: { name: 'data' }, spec: { resources: { requests: { storage: '1Gi' } } } }
  const data = set(1, { volumeClaimTemplates: [claim] })
  const kept = [0, 1, 2].map((ordinal) => make('v1', 'PersistentVolumeClaim', `data-shop-${ordinal}`))
  const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' }
  const fast = make('storage.k8s.io/v1', 'StorageClass', 'fast', { metadata: { annotations } })
  const high = make('scheduling.k8s.io/v1', 'PriorityClass', 'high', { globalDefault: true })
  const scopeSelector = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }] }
  const withPod = (pod) => workload('shop', 1, { pod })
  const gpu = { spec: { spec: { devices: { requests: [{ exactly: { deviceClassName: 'gpu', count: 2 } }] } } } }

  it.for<[string, any[], string]>([
    ['overhead', [sandboxed, kata, cpu], 'allows 1 more pod;'],
    [
      'claims',
      [data, quota({ pods: '9', persistentvolumeclaims: '2' }, { persistentvolumeclaims: '1' })],
      'allows 1 more pod;',
    ],
    [
      'claims that are left',
      [data, ...kept, quota({ 'requests.storage': '3Gi' }, { 'requests.storage': '3Gi' })],
      'allows 2 more',
    ],
    [
      'the default class',
      [data, fast, quota({ 'fast.storageclass.storage.k8s.io/requests.storage': '2Gi' })],
      'allows 2 more',
    ],
    [
      'ephemeral volumes',
      [withPod({ volumes: [{ ephemeral: { volumeClaimTemplate: claim } }] }), quota({ persistentvolumeclaims: '2' })],
      'allows 2 more',
    ],
    [
      'huge pages',
      [
        withPod({ containers: [{ resources: { limits: { 'hugepages-2Mi': '4Mi' } } }] }),
        quota({ 'hugepages-2Mi': '8Mi' }),
      ],
      'allows 2 more',
    ],
    [
      'devices',
      [
        withPod({ resourceClaims: [{ resourceClaimTemplateName: 'gpu' }] }),
        make('resource.k8s.io/v1', 'ResourceClaimTemplate', 'gpu', gpu),
        quota({ 'gpu.deviceclass.resource.k8s.io/devices': '4' }),
      ],
      'allows 2 more',
    ],
    ['the default priority', [withPod({}), high, quota({ pods: '2' }, {}, { scopeSelector })], 'allows 2 more'],
    ['a missing request', [withPod({ containers: [{ name: 'app' }] }), cpu], 'does not set requests.cpu'],
  ])('counts %s', ([, objects, words]) => {
    const plan = world(objects).review('scale', { replicas: 4 })
    expect([codes(plan), plan.effects]).toEqual([['quota'], []])
    expect(said(plan)).toContain(words)
  })

  it.for(['RuntimeClass', 'LimitRange', 'ResourceQuota'])('promises no room without the %s', (kind) => {
    const plan = world([sandboxed, kata, cpu], [kind]).review('scale', { replicas: 2 })
    expect([codes(plan), plan.effects]).toEqual([['quota-unknown'], []])
  })

  it('covers several plans at once', () => {
    const apps = [workload('a', 0), workload('b', 0)]
    const { facts, review } = world([...apps, quota({ pods: '4' })])
    const plans = apps.map((app) => review('scale', { target: refOf(app), replicas: 3 }))
    expect(plans.map(said).join()).toContain('room for 1 more pod')
    expect(plans.map((plan) => said(withoutQuotaForecast(facts(), plan)))).toEqual(['', ''])
    expect(
      said(
        forecastQuota(
          facts(),
          plans.flatMap((plan) => plan.expect),
        ),
      ),
    ).toBe(
      "team's quota allows 1 more pod after those of a; Deployment b needs 3. The limit is pods in ResourceQuota limit.",
    )
  })

  it.for([
    ['4', "team's quota allows 4 more pods; together these need 9. Taken in order, b and c fall short."],
    ['9', 'The quota will have room for all 9 new pods in team.'],
  ])('says it once for many apps, under a quota of %s pods', ([pods, sentence]) => {
    const apps = ['a', 'b', 'c'].map((name) => workload(name, 0))
    const { facts, review } = world([...apps, quota({ pods })])
    const checks = apps.flatMap((app) => review('scale', { target: refOf(app), replicas: 3 }).expect)
    const { warnings, effects } = forecastQuota(facts(), checks)
    expect([...warnings.map(({ message }) => message), ...effects]).toEqual([expect.stringContaining(sentence)])
  })

  it.for<[object, number, boolean]>([
    [{ minAvailable: 2 }, 3, true],
    [{ minAvailable: 1 }, 3, false],
    [{ minAvailable: '60%' }, 3, true],
    [{ maxUnavailable: '10%' }, 3, false],
    [{ minAvailable: 2 }, 5, false],
  ])('knows whether drains hang at 2 pods under %j', ([rule, expectedPods, hangs]) => {
    const spec = { selector: { matchLabels: { app: 'shop' } }, ...rule }
    const budget = make('policy/v1', 'PodDisruptionBudget', 'keep', { spec, status: { expectedPods } })
    expect(codes(world([workload('shop', 3), budget]).review('scale', { replicas: 2 }))).toEqual(
      hangs ? ['disruption-budget'] : [],
    )
  })
})

describe('owners', () => {
  it.for([
    ['argo-rollout', make('argoproj.io/v1alpha1', 'Rollout', 'r', { spec: { workloadRef: scaleTargetRef } })],
    ['flagger', make('flagger.app/v1beta1', 'Canary', 'c', { spec: { targetRef: scaleTargetRef } })],
  ])('that only point at a Deployment need consent: %s', ([code, owner]) => {
    expect(world([workload('shop', 1), owner]).review('scale', { replicas: 2 }).warnings).toMatchObject([
      { code, needsConsent: true },
    ])
    expect(world([workload('other', 1), owner]).review('scale', { replicas: 2 }).warnings).toEqual([])
  })

  it('KEDA keeps a pinned count only without its idle count', () => {
    const { review } = world([workload('shop', 2), scaledObject({ minReplicaCount: 2, idleReplicaCount: 0 })])
    expect(review('scale', { replicas: 3, autoscaler: 'pin' }).recordSteps[0].fields).toContainEqual({
      path: '/spec/idleReplicaCount',
      before: 0,
    })
    expect(said(review('scale', { replicas: 3, autoscaler: 'min' }))).toContain('still goes down to 0')
  })

  it.for(['1', 'yes', '', 'fAlse'])('KEDA is paused by "%s"', (value) => {
    const { review } = world([workload('shop', 2), scaledObject({}, { 'autoscaling.keda.sh/paused': value })])
    expect(codes(review('scale', { replicas: 3 }))).toEqual(['autoscaler-paused'])
  })

  it('NooBaa gets both bounds when one moves', () => {
    const noobaa = make('noobaa.io/v1alpha1', 'NooBaa', 'noobaa', { spec: { autoscaler: { autoscalerType: 'hpav2' } } })
    const { apply, objects } = world([noobaa, workload('noobaa-endpoint', 1)])
    apply('scale', { replicas: 2, autoscaler: 'min' })
    expect(objects[0].spec.endpoints).toEqual({ minCount: 2, maxCount: 2 })
  })

  it.for(['/etc/pg', '/proc/x', '/usr/lib/pg', '/var/pg', '/var/run/pg/data'])(
    'Postgres cannot have its data in %s',
    (postgresDataPath) => {
      expect(() => awx({}).review('configure', { settings: { postgresDataPath } })).toThrow('the system needs')
    },
  )
})

describe('the review’s hash', () => {
  const terms = (plan) => agreedTerms(plan, plan.warnings)

  it.for([{ replicas: 2 }, { inherit: true }])('covers a count that is not written: %j', (wish) => {
    const { review, apply, objects } = awx('inherit' in wish ? { web_replicas: 3 } : {})
    const before = terms(review('scale', { component: 'web', ...wish }))
    apply('scale', { component: 'task', replicas: 4 })
    expect(terms(review('scale', { component: 'web', ...wish }))).toBe(before)
    objects[0].spec.replicas = 5
    expect(terms(review('scale', { component: 'web', ...wish }))).not.toBe(before)
  })

  it('leaves out the quota’s room', () => {
    const [one, other] = ['1', '7'].map((pods) =>
      world([workload('shop', 1), quota({ pods: '9' }, { pods })]).review('scale', { replicas: 2 }),
    )
    expect(one.effects).not.toEqual(other.effects)
    expect(terms(one)).toBe(terms(other))
  })
})

describe('stop, start and undo', () => {
  it('offer Start while a stop still holds a component', () => {
    const { apply, facts, objects } = awx({ web_replicas: 3, task_replicas: 2 })
    apply('stop')
    apply('scale', { component: 'web', replicas: 1 })
    expect(scalingView(facts(), refOf(objects[0])).startRest).toBeDefined()
    apply('stop')
    apply('start')
    expect(awxPods(objects[0])).toEqual([1, 2])
  })

  it('ask before an older stop’s undo erases a newer count', () => {
    const { apply, review } = world([workload('shop', 3)])
    const first = apply('stop')
    apply('scale', { replicas: 5 })
    apply('stop')
    expect(review('undo', first).warnings).toMatchObject([{ code: 'changed-since', needsConsent: true }])
  })

  it('heed an autoscaler that has come since', () => {
    const { apply, review, objects } = world([workload('shop', 2)])
    const scaled = apply('scale', { replicas: 5 })
    objects.push(hpa())
    expect(() => review('undo', scaled)).toThrow('An autoscaler now has the count')
    expect(review('undo', apply('stop'))).toMatchObject({
      steps: [{ transient: true }],
      expect: [{ replicas: { min: 4, max: 8 } }],
    })
  })

  it('write to the Deployment once the operator has let go of it', () => {
    const { apply, review, objects } = awx({})
    const scaled = apply('scale', { component: 'web', replicas: 3 })
    objects[0].spec.web_manage_replicas = false
    expect(review('undo', scaled).steps[1]).toMatchObject({
      object: { kind: 'Deployment' },
      edits: { '/spec/replicas': 1 },
    })
  })

  it('promise no undo of deleted volumes', () => {
    expect(
      world([set(2, { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } })]).review('stop').undo.by,
    ).toBe('nothing')
  })

  it('say that the old data path brings the data back', () => {
    const { apply, review } = world([make('tower.ansible.com/v1alpha1', 'Tower', 'tower', { spec: {} })])
    const undo = review('undo', apply('configure', { settings: { postgresDataPath: '/srv/pg/data' } }))
    expect(said(undo)).toContain('goes back to the data')
    expect(said(undo)).not.toContain('empty')
  })

  const runs = (components) =>
    fc.array(
      fc.record({
        type: fc.constantFrom('scale', 'scale', 'stop', 'start', 'undo'),
        component: fc.constantFrom(...components),
        replicas: fc.nat(4),
        pick: fc.nat(20),
      }),
      { maxLength: 14, size: 'max' },
    )

  it('keep a Deployment to a model: Start gives the last count that ran, and undo the count before', () => {
    const property = fc.property(runs([undefined]), (run) => {
      const { apply, objects } = world([workload('shop', 3)])
      const history: { change: any; before?: number }[] = []
      let [count, last] = [3, 3]
      for (const { type, replicas, pick } of run) {
        const earlier = history[pick % history.length]
        if (type === 'undo' && !earlier) continue
        const change = apply(type, type === 'undo' ? earlier.change : type === 'scale' ? { replicas } : {})
        const was = count
        const started = count || (codes(change).includes('no-saved-count') ? 1 : last)
        const undone = type === 'undo' && count === 0 && !earlier.before
        count = { scale: replicas, stop: 0, start: started, undo: earlier?.before ?? count }[type]
        if (change.steps.length > 0) history.push({ change, before: was === count ? undefined : was })
        // Undo of a stopped app may put older saved counts back, with consent.
        last =
          count ||
          (undone ? JSON.parse(objects[0].metadata.annotations?.['trimtab.dev/stopped'] ?? '{}').replicas : last)
        expect(objects[0].spec.replicas).toBe(count)
        for (const check of change.expect) expect(check.replicas).toBe(count)
      }
    })
    fc.assert(property, { seed: 10, numRuns: 200 })
  })

  it('keep AWX to a model, and wait only for counts that its operator will give', () => {
    const property = fc.property(runs(['web', 'task', 'all']), (run) => {
      const { apply, objects } = awx({ web_replicas: 3, task_replicas: 2 })
      let pods = [3, 2]
      // What Start is to give each component; unknown once no stop accounts for a 0.
      let owed: number[] | undefined
      const history: any[] = []
      for (const { type, component, replicas, pick } of run) {
        if (type === 'undo' && history.length === 0) continue
        const [before, spec] = [pods, objects[0].spec]
        const change = apply(
          type,
          type === 'undo' ? history[pick % history.length] : type === 'scale' ? { component, replicas } : {},
        )
        pods = awxPods(objects[0])
        for (const check of change.expect) expect(check.replicas).toBe(pods[check.object.name === 'awx-web' ? 0 : 1])
        if (change.steps.length > 0) history.push(change)
        const named = (index) => component === 'all' || component === ['web', 'task'][index]
        if (type === 'scale') expect(pods).toEqual(before.map((count, index) => (named(index) ? replicas : count)))
        if (type === 'stop') expect(pods).toEqual([0, 0])
        if (type === 'start' && owed) expect(pods).toEqual(owed)
        if (type === 'start' && before.some(Boolean) && spec.replicas > 0) expect(pods).toEqual(before)
        if (type === 'start') expect(pods.some(Boolean)).toBe(true)

        if (type === 'undo' || type === 'start' || (type === 'scale' && replicas === 0)) owed = undefined
        else if (type === 'scale') owed = owed?.map((count, index) => (named(index) ? replicas : count))
        else if (before.every(Boolean) || (before.some(Boolean) && spec.replicas > 0)) owed = before
      }
    })
    fc.assert(property, { seed: 10, numRuns: 100 })
  })
})
