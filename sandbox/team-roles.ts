import { join } from 'node:path'
import rbac from '@/chart/rbac.json' with { type: 'json' }
import { SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import { writeKubeconfig } from './control-plane/credentials'
import { type Api, ignoring, type Manifest } from './kube/api'
import { NAMESPACE } from './kube/types'
import { until } from './until'

export interface ExampleRole {
  title: string
  about: string
  group: string
  /** One of Kubernetes' own ClusterRoles, granted in `namespaces` or else everywhere. */
  grants: 'cluster-admin' | 'edit' | 'view'
  namespaces?: string[]
}

const TEAM_A = ['team-a', 'shop']

/** By user name, which like the group gets the prefix `oidc:` in the cluster. */
export const EXAMPLE_ROLES = {
  'platform-admin': {
    title: 'Platform admin',
    about: 'Sees and changes everything.',
    group: 'platform',
    grants: 'cluster-admin',
  },
  developer: {
    title: 'Team developer',
    about: 'Deploys and changes apps in team-a and shop.',
    group: 'team-a-developers',
    grants: 'edit',
    namespaces: TEAM_A,
  },
  viewer: {
    title: 'Viewer',
    about: 'Sees team-a and shop, and requests changes there.',
    group: 'team-a-viewers',
    grants: 'view',
    namespaces: TEAM_A,
  },
  'team-b-developer': {
    title: 'Another team',
    about: 'Works in team-b, and sees nothing else.',
    group: 'team-b-developers',
    grants: 'edit',
    namespaces: ['team-b'],
  },
} satisfies Record<string, ExampleRole>

export interface Subject {
  kind: string
  name: string
  namespace?: string
}

const RBAC = 'rbac.authorization.k8s.io'
const ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount' }
const OPERATOR_GROUPS = [
  'awx.ansible.com',
  'tower.ansible.com',
  'noobaa.io',
  'ocs.openshift.io',
  'keda.sh',
  'flagger.app',
  'route.openshift.io',
  'gateway.networking.k8s.io',
  'postgresql.cnpg.io',
  'monitoring.coreos.com',
  'sandbox.trimtab.dev',
  'metrics.k8s.io',
]

async function ensure(api: Api, object: Manifest): Promise<void> {
  await api.create(object).catch(ignoring(409))
}

function rbacObject(kind: string, metadata: Manifest['metadata'], rest: object): Manifest {
  return { apiVersion: `${RBAC}/v1`, kind: metadata.namespace ? kind : `Cluster${kind}`, metadata, ...rest }
}

/** Binds a ClusterRole in one namespace, or with none everywhere. */
function bind(api: Api, subject: Subject, role: string, namespace?: string): Promise<void> {
  const metadata = { namespace, name: `${subject.name.replace(':', '-')}-${role}` }
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: role }
  return ensure(api, rbacObject('RoleBinding', metadata, { roleRef, subjects: [subject] }))
}

async function untilAllowed(api: Api, { kind, name, namespace }: Subject, resourceAttributes: object): Promise<void> {
  const who = kind === 'Group' ? { groups: [name] } : { user: `system:serviceaccount:${namespace}:${name}` }
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews'
  await until(`the rights of ${name}`, AbortSignal.timeout(120_000), async () => {
    const spec = { ...who, resourceAttributes }
    return (await api.request<{ status: { allowed: boolean } }>('POST', path, { spec })).status.allowed
  })
}

/** Gives a group or an account what an example role may do, and waits until that holds. */
export async function grantRole(api: Api, subject: Subject, { grants, namespaces }: ExampleRole): Promise<void> {
  for (const namespace of namespaces ?? [undefined]) {
    if (namespace) await ensure(api, { ...NAMESPACE, metadata: { name: namespace } })
    await bind(api, subject, grants, namespace)
    const verb = grants === 'view' ? 'list' : 'patch'
    await untilAllowed(api, subject, { namespace, verb, group: 'awx.ansible.com', resource: 'awxs' })
  }
}

export async function installExampleRoles(api: Api): Promise<void> {
  // Operators extend `view` and `edit` to their own kinds in this way.
  const verbsOf = { view: ['get', 'list', 'watch'], edit: ['create', 'update', 'patch', 'delete'] }
  for (const [role, verbs] of Object.entries(verbsOf)) {
    const metadata = { name: `sandbox-operators-${role}`, labels: { [`${RBAC}/aggregate-to-${role}`]: 'true' } }
    const rules = [
      { apiGroups: OPERATOR_GROUPS, resources: ['*'], verbs },
      { apiGroups: ['argoproj.io'], resources: ['rollouts', 'rollouts/scale', 'rollouts/status'], verbs },
    ]
    await ensure(api, rbacObject('Role', metadata, { rules }))
  }
  const roles = Object.values<ExampleRole>(EXAMPLE_ROLES)
  await Promise.all(roles.map((role) => grantRole(api, { kind: 'Group', name: `oidc:${role.group}` }, role)))
}

/** Makes the ServiceAccount if it is missing. The token is good for a month. */
export async function tokenFor(api: Api, namespace: string, name: string): Promise<string> {
  const account = { ...ACCOUNT, metadata: { namespace, name } }
  await ensure(api, account)
  const spec = { expirationSeconds: 30 * 24 * 3600 }
  return (await api.request<{ status: { token: string } }>('POST', `${await api.path(account)}/token`, { spec })).status
    .token
}

/** Writes a kubeconfig in `dir` for the portal's account, once it has its rights. Its namespace holds the records. */
export async function portalKubeconfig(api: Api, dir: string, namespace: string): Promise<string> {
  const subject = { kind: ACCOUNT.kind, namespace, name: 'trimtab' }
  await untilAllowed(api, subject, { verb: 'impersonate', resource: 'users' })
  await untilAllowed(api, subject, { verb: 'create', resource: 'configmaps', namespace })
  const file = join(dir, 'portal-kubeconfig')
  await writeKubeconfig(file, { ...api.connection, token: await tokenFor(api, namespace, subject.name) }, namespace)
  return file
}

/** Gives the account `trimtab` just the rules of the Helm chart. */
export async function installPortalAccount(api: Api, namespace = SANDBOX_NAMESPACE): Promise<void> {
  const subject = { kind: ACCOUNT.kind, namespace, name: 'trimtab' }
  await ensure(api, { ...NAMESPACE, metadata: { name: namespace } })
  for (const [purpose, explained] of Object.entries(rbac)) {
    const name = `${namespace}-${purpose}`
    await ensure(api, rbacObject('Role', { name }, { rules: explained.map(({ why, ...rule }) => rule) }))
    await bind(api, subject, name, purpose === 'store' ? namespace : undefined)
  }
}
