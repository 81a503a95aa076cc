import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { type Facts, optional } from '@/lib/core/model/facts'
import { isKind, type Kind, NAMESPACE, POD, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { consent, notice, type Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'
import { counted, listed } from '@/lib/core/model/words'
import { readDeployNote } from './deploy-annotation'
import type { Property, Template } from './template'

export const RBAC = 'rbac.authorization.k8s.io'
export const POD_SECURITY = 'pod-security.kubernetes.io/enforce'

interface TeamValues {
  developers?: string[]
  viewers?: string[]
  pods: number
  cpu: string
  memory: string
  defaultCpu: string
  defaultMemory: string
  defaultMemoryLimit: string
  podSecurity: string
}

function groups(title: string, may: string): Property {
  const description = `Groups that ${may}, as the cluster names them, with any prefix such as oidc:.`
  return { type: 'array', items: { type: 'string' }, uniqueItems: true, title, description }
}

function amount(format: 'cpu' | 'memory', title: string, start: string, group: string): Property {
  return { type: 'string', format, title, default: start, 'x-group': group }
}

const DEFAULTS = 'For containers that state none'

export const team: Template = {
  name: 'team',
  title: 'New team',
  description: 'A namespace with a quota, default limits, a Pod Security level, and groups as developers and viewers.',
  kinds: [NAMESPACE],
  makesNamespace: true,
  schema: {
    type: 'object',
    required: [],
    properties: {
      podSecurity: {
        type: 'string',
        enum: ['restricted', 'baseline', 'privileged'],
        default: 'baseline',
        title: 'Pod Security',
      },
      developers: groups('Developers', 'deploy and change apps'),
      viewers: groups('Viewers', 'see apps and request changes'),
      pods: { type: 'integer', minimum: 0, maximum: 1_000_000, default: 20, title: 'Pods', 'x-group': 'Quota' },
      cpu: amount('cpu', 'CPU', '4', 'Quota'),
      memory: amount('memory', 'Memory', '8Gi', 'Quota'),
      defaultCpu: amount('cpu', 'CPU request', '100m', DEFAULTS),
      defaultMemory: amount('memory', 'Memory request', '128Mi', DEFAULTS),
      defaultMemoryLimit: amount('memory', 'Memory limit', '512Mi', DEFAULTS),
    },
  },
  render({ namespace, values: given }) {
    const values = given as unknown as TeamValues
    const { developers = [], viewers = [], podSecurity } = values
    if (parseQuantity(values.defaultMemory)! > parseQuantity(values.defaultMemoryLimit)!) {
      const field = 'values.defaultMemory'
      throw new Problem(400, 'bad-input', `${field}: This is above the limit of ${values.defaultMemoryLimit}.`, {
        field,
      })
    }
    const core = (kind: string, name: string, spec: object): KubeObject => ({
      apiVersion: 'v1',
      kind,
      metadata: { name },
      spec,
    })
    const binding = (name: string, role: string, members: string[]): KubeObject[] => {
      const subjects = members.map((group) => ({ apiGroup: RBAC, kind: 'Group', name: group }))
      const content = { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role }, subjects }
      return members.length > 0
        ? [{ apiVersion: `${RBAC}/v1`, kind: 'RoleBinding', metadata: { name }, ...content }]
        : []
    }
    const limits = {
      type: 'Container',
      defaultRequest: { cpu: values.defaultCpu, memory: values.defaultMemory },
      default: { memory: values.defaultMemoryLimit },
    }
    const wide = [...new Set([...developers, ...viewers])].filter((group) => group.startsWith('system:'))
    return {
      // Access comes last, so that nobody is let in before the limits hold.
      objects: [
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: { [POD_SECURITY]: podSecurity } } },
        core('ResourceQuota', 'quota', {
          hard: { pods: String(values.pods), 'requests.cpu': values.cpu, 'requests.memory': values.memory },
        }),
        core('LimitRange', 'defaults', { limits: [limits] }),
        ...binding('developers', 'edit', developers),
        ...binding('viewers', 'view', viewers),
      ],
      effects: [
        developers.length > 0 && `${listed(developers)} may change all in ${namespace}, and read its Secrets.`,
        viewers.length > 0 && `${listed(viewers)} may see all in ${namespace} but its Secrets.`,
      ].filter((effect) => effect !== false),
      warnings: [
        developers.length === 0 &&
          notice('no-developers', 'No group is a developer, so only the cluster’s administrators can deploy there.'),
        wide.length > 0 &&
          consent('wide-access', `${listed(wide)} is Kubernetes’ own, and may hold every user or every pod.`),
        podSecurity === 'privileged' &&
          consent('privileged', 'At the privileged level, a developer’s pod can take over its node.'),
      ].filter((warning) => warning !== false),
    }
  },
}

const OCCUPANTS: Kind[] = [...WORKLOAD_KINDS, { group: 'batch', kind: 'CronJob' }, POD, VOLUME_CLAIM]

/** A namespace takes all that is in it along, so it goes only while no app or volume is there. */
export function undoTeam(memo: unknown, facts: Facts): Plan {
  const { namespace } = memo as { namespace: string }
  const live = optional(facts.get(NAMESPACE, '', namespace), `Namespace ${namespace}`)
  if (!live || !readDeployNote(live))
    throw new Problem(409, 'nothing-to-undo', `The namespace ${namespace} that this change made is already gone.`)
  const lists = OCCUPANTS.map((kind) => [kind, facts.list(kind, namespace)] as const)
  const [first, ...more] = lists.flatMap(([{ kind }, read]) => optional(read, `the ${kind}s in ${namespace}`) ?? [])
  if (first) {
    const others = more.length > 0 ? ` and ${counted(more.length, 'other object')}` : ''
    throw new Problem(
      409,
      'namespace-in-use',
      `This would delete ${namespace}, and with it ${nameOf(first)}${others}. Remove its apps and volumes first.`,
    )
  }
  return {
    summary: `Delete namespace ${namespace}.`,
    subject: { ...live, metadata: { ...live.metadata, namespace } },
    steps: live.metadata.deletionTimestamp ? [] : [{ verb: 'delete', object: live }],
    warnings: [consent('data-loss', `Whatever else has been put in ${namespace}, such as Secrets, is lost for good.`)],
    expect: [{ type: 'gone', object: refOf(live), uid: live.metadata.uid }],
    undo: { by: 'nothing', why: 'To have the namespace again, fill in the form again.' },
  }
}

/** Such a record holds only what its maker typed, so they see it though they may read nothing in the namespace. */
export function isNewTeam({ intent, subject }: { intent: { type: string }; subject: ObjectRef }): boolean {
  return intent.type === 'deploy' && isKind(subject, NAMESPACE)
}
