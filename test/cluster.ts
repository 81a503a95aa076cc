// Support for tests against a real control plane. It imports no test runner, so Playwright can use it too.
import { randomBytes } from 'node:crypto'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parse } from 'yaml'
import { dialKey, DIALS_CONFIG_MAP, type WorkloadDials } from '@/lib/core/features/sandbox/dials'
import { writeKubeconfig } from '../sandbox/control-plane/credentials'
import { Api, ignoring, type Locator, type PatchOptions, type Type } from '../sandbox/kube/api'
import { CONFIG_MAP, NAMESPACE, POD, SERVICE_ACCOUNT } from '../sandbox/kube/types'
import { type SandboxOptions, startSandbox } from '../sandbox/start'

export * from '../sandbox/kube/types'
export * from './cluster-fixtures'

export interface Rule {
  apiGroups: string[]
  resources: string[]
  verbs: string[]
  resourceNames?: string[]
}

/** A raw JSON client. Objects are found by themselves or by `{apiVersion, kind, namespace, name}`. */
export class TestCluster extends Api {
  constructor(readonly kubeconfig: string) {
    const { clusters, users } = parse(readFileSync(kubeconfig, 'utf8'))
    const { server, 'certificate-authority-data': ca } = clusters[0].cluster
    super({ server, ca: atob(ca), token: users[0].user.token }, 'test')
  }

  override request<T = any>(method: string, path: string, body?: unknown, contentType?: string) {
    return super.request<T>(method, path, body, contentType)
  }

  override get<T = any>(object: Locator) {
    return super.get<T>(object)
  }

  override find<T = any>(object: Locator) {
    return super.find<T>(object)
  }

  override list<T = any>(type: Type, namespace?: string, query?: Record<string, string>) {
    return super.list<T>(type, namespace, query)
  }

  override create(object: any): Promise<any> {
    return super.create(object)
  }

  override patch<T = any>(object: Locator, patch: unknown, options?: PatchOptions) {
    return super.patch<T>(object, patch, options)
  }

  /** A forced server-side apply. */
  async apply(object: any, manager = 'test') {
    const path = `${await this.path(object)}?force=true&fieldManager=${manager}`
    return this.request('PATCH', path, object, 'application/apply-patch+yaml')
  }

  /** Makes a namespace with a fresh name, ready to take pods. */
  async namespace(prefix = 'test', labels?: Record<string, string>) {
    const name = `${prefix}-${randomBytes(3).toString('hex')}`
    await this.create({ ...NAMESPACE, metadata: { name, labels } })
    await this.create({ ...SERVICE_ACCOUNT, metadata: { namespace: name, name: 'default' } }).catch(ignoring(409))
    return name
  }

  /** A ServiceAccount that has these rules in the namespace, or with `clusterWide` everywhere. */
  async user(namespace: string, rules: Rule[], { clusterWide = false } = {}) {
    const name = `user-${randomBytes(3).toString('hex')}`
    const account = await this.create({ ...SERVICE_ACCOUNT, metadata: { namespace, name } })
    const subject = { kind: 'ServiceAccount', namespace, name }
    const binding = await this.grant(subject, clusterWide ? undefined : namespace, rules)
    const { status } = await this.request('POST', `${await this.path(account)}/token`, { spec: {} })
    const token: string = status.token
    const kubeconfig = join(dirname(this.kubeconfig), `${name}.kubeconfig`)
    await writeKubeconfig(kubeconfig, { ...this.connection, token }, namespace)
    const username = `system:serviceaccount:${namespace}:${name}`
    return { username, token, kubeconfig, revoke: () => this.delete(binding) }
  }

  /** Gives a User, Group or ServiceAccount these rules, and waits until they hold. Resolves to the binding. */
  async grant(
    subject: { kind: string; name: string; namespace?: string },
    namespace: string | undefined,
    rules: Rule[],
  ) {
    const apiGroup = 'rbac.authorization.k8s.io'
    const kind = namespace ? 'Role' : 'ClusterRole'
    const base = {
      apiVersion: `${apiGroup}/v1`,
      metadata: { namespace, name: `test-${randomBytes(4).toString('hex')}` },
    }
    await this.create({ ...base, kind, rules })
    const roleRef = { apiGroup, kind, name: base.metadata.name }
    const binding = await this.create({ ...base, kind: `${kind}Binding`, roleRef, subjects: [subject] })
    const [rule] = rules
    if (!rule) return binding
    const [resource, subresource] = rule.resources[0]!.split('/')
    const asked = { group: rule.apiGroups[0], verb: rule.verbs[0], name: rule.resourceNames?.[0] }
    const user = subject.namespace ? `system:serviceaccount:${subject.namespace}:${subject.name}` : subject.name
    const who = subject.kind === 'Group' ? { groups: [subject.name] } : { user }
    const spec = { ...who, resourceAttributes: { namespace, resource, subresource, ...asked } }
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews'
    await eventually(async () => (await this.request('POST', path, { spec })).status.allowed)
    return binding
  }

  /** Replaces a workload's dials. `{}` clears them. */
  async setDials(workload: Locator, dials: WorkloadDials) {
    const { namespace, name } = 'metadata' in workload ? workload.metadata : workload
    const map = { ...CONFIG_MAP, metadata: { namespace, name: DIALS_CONFIG_MAP } }
    await this.create(map).catch(ignoring(409))
    await this.patch(map, { data: { [dialKey({ kind: workload.kind, name })]: JSON.stringify(dials) } })
  }

  /** The pods that a workload selects, but for those being deleted. */
  async podsOf(workload: Locator) {
    const { metadata, spec } = await this.get(workload)
    const labelSelector = Object.entries(spec.selector.matchLabels).map((pair) => pair.join('='))
    const pods = await this.list(POD, metadata.namespace, { labelSelector: labelSelector.join() })
    return pods.filter((pod) => !pod.metadata.deletionTimestamp)
  }

  /** Waits until a Deployment or StatefulSet exists and has rolled out, with this many pods if given. */
  ready(workload: Locator, replicas?: number) {
    return eventually(async () => {
      const live = await this.get(workload)
      const wanted = replicas ?? live.spec.replicas
      const { status } = live
      const counts = [live.spec.replicas, status.replicas, status.readyReplicas, status.updatedReplicas]
      if (status.observedGeneration >= live.metadata.generation && counts.every((n = 0) => n === wanted)) return live
      throw new Error(`${live.metadata.name} should have ${wanted} ready pods: ${JSON.stringify(status)}`)
    })
  }
}

/** The admin's client for a kubeconfig: by default, that of the sandbox which the control-plane tests share. */
export function connect(kubeconfig = process.env.TRIMTAB_TEST_KUBECONFIG) {
  if (!kubeconfig) throw new Error('No sandbox is running. Name the file *.cluster.test.ts, or pass a kubeconfig.')
  return new TestCluster(kubeconfig)
}

/** Retries while `check` throws or returns false or null, and resolves to what it returned. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 120_000): Promise<Exclude<T, false | null>> {
  const deadline = Date.now() + timeout
  for (let pause = 50; ; pause = Math.min(pause * 1.5, 400)) {
    try {
      const value = await check()
      if (value === false || value === null) throw new Error(`Still ${value} after ${timeout} ms: ${check}`)
      return value as Exclude<T, false | null>
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
    await sleep(pause)
  }
}

/** A sandbox of one's own, such as on another version: unseeded and fast, in a folder that `stop` removes. */
export async function startTestSandbox(options: Partial<SandboxOptions> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'trimtab-sandbox-'))
  const sandbox = await startSandbox({ dir, seed: false, pace: 'fast', ...options })
  async function stop() {
    await sandbox.stop()
    rmSync(dir, { recursive: true, force: true })
  }
  return { ...sandbox, dir, stop }
}

/** The CRD files in TRIMTAB_TEST_CRDS. Of the AWX files, which define one CRD, TRIMTAB_TEST_AWX_CRD picks one. */
export function upstreamCrds() {
  const dir = process.env.TRIMTAB_TEST_CRDS
  if (!dir) return []
  const others = readdirSync(dir).filter((file) => /\.ya?ml$/.test(file) && !/^awx-|v1beta1\.ya?ml$/.test(file))
  return [...others, process.env.TRIMTAB_TEST_AWX_CRD || 'awx-current.yaml'].map((file) => join(dir, file))
}
