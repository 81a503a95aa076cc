import coerce from 'semver/functions/coerce.js'
import gte from 'semver/functions/gte.js'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { DEPLOYMENT, type Kind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import type { Blocker } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'

export const AWX: Kind<Awx> = { group: 'awx.ansible.com', kind: 'AWX' }

export type Awx = KubeObject<Record<string, unknown>>

export const AWX_COMPONENTS = ['web', 'task'] as const
export type AwxComponent = (typeof AWX_COMPONENTS)[number]

/** `N-web` or `N-task`; or, without a component, the one Deployment of operators before 2.0. */
export function awxDeploymentRef(awx: Awx, component?: AwxComponent): ObjectRef {
  const { namespace, name } = refOf(awx)
  return { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name: component ? `${name}-${component}` : name }
}

export function awxDeployment(facts: Facts, awx: Awx, component?: AwxComponent): Workload | undefined {
  const { namespace, name } = awxDeploymentRef(awx, component)
  return ifReadable(facts.get(DEPLOYMENT, namespace, name))
}

/** For any operator that reports through the Ansible operator's conditions. The CRD prunes their messages. */
export function operatorFailure(resource: KubeObject): Blocker {
  return {
    object: refOf(resource),
    holds: { status: { conditions: [{ type: 'Failure', status: 'True' }] } },
    message: `The operator reports a failure on ${nameOf(resource)}. Its log has the cause.`,
  }
}

const LABEL = 'app.kubernetes.io/operator-version'

/** Releases that changed something for Trimtab, each with a field that it added to the CRD. */
const MARKERS = {
  '2.0.0': 'web_replicas',
  '2.5.0': 'uwsgi_processes',
  '2.11.0': 'ingress_hosts',
  '2.13.0': 'loadbalancer_class',
  '2.18.0': 'web_manage_replicas',
}

/** The label comes from a build argument, so it may be empty or a word such as `devel`. */
export function awxOperatorVersion(facts: Facts, awx: Awx): string | undefined {
  const parse = (label = ''): string | undefined => (/^v?\d+\.\d+/.test(label) ? coerce(label)?.version : undefined)
  const child = (): Awx['metadata'] | undefined =>
    (awxDeployment(facts, awx, 'web') ?? awxDeployment(facts, awx))?.metadata
  return parse(awx.metadata.labels?.[LABEL]) ?? parse(child()?.labels?.[LABEL])
}

/** The CRD's spec fields, from the OpenAPI document, which any user may read. */
export function awxSpecFields(facts: Facts, awx: Awx): string[] | undefined {
  const document = ifReadable(facts.path<unknown>(`/openapi/v3/apis/${awx.apiVersion}`))
  const fields = valueAt(document, '/components/schemas/com.ansible.awx.v1beta1.AWX/properties/spec/properties')
  return fields ? Object.keys(fields) : undefined
}

/** Undefined when nothing tells. */
export function awxAtLeast(facts: Facts, awx: Awx, release: keyof typeof MARKERS): boolean | undefined {
  const version = awxOperatorVersion(facts, awx)
  if (version) return gte(version, release)
  // The newest marker has a default, so it shows on every resource that is read through such a CRD.
  if (awx.spec?.web_manage_replicas !== undefined) return true
  return awxSpecFields(facts, awx)?.includes(MARKERS[release])
}

export interface AwxCounts {
  replicas?: number
  web_replicas?: number
  task_replicas?: number
}

export function readAwxCounts({ spec }: Awx): AwxCounts {
  const {
    tower_replicas,
    replicas = tower_replicas,
    web_replicas,
    task_replicas,
  } = (spec ?? {}) as Record<string, number>
  return { replicas, web_replicas, task_replicas }
}

/** The pods that the operator gives a component. Before 2.5.0 it reads 0 as unset, and an unset count ends as 1. */
export function awxPods(counts: AwxCounts, component: AwxComponent | undefined, zeroIsZero: boolean): number {
  const own = component && counts[`${component}_replicas`]
  return zeroIsZero ? (own ?? counts.replicas ?? 1) : own || counts.replicas || 1
}

/** The switch that makes the operator leave a Deployment's count alone, if one does. */
export function awxHandsOff(facts: Facts, awx: Awx, component?: AwxComponent): string | undefined {
  if (awx.spec?.auto_upgrade === false) return 'auto_upgrade'
  const flag = `${component}_manage_replicas`
  return awx.spec?.[flag] === false && awxAtLeast(facts, awx, '2.18.0') ? flag : undefined
}
