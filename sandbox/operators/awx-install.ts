import { gte } from 'semver'
import type { KubeObject, Metadata } from '@/lib/core/model/objects'
import { childOf } from './operator'
import type { Labels } from './workloads'

export const CURRENT_AWX_OPERATOR = '2.19.1'

export type Tier = 'web' | 'task'

export type AwxSpec = Partial<
  Record<'replicas' | `${Tier}_replicas` | 'nodeport_port' | 'loadbalancer_port', number> &
    Record<`${Tier}_manage_replicas` | 'auto_upgrade' | 'set_self_labels', boolean> &
    Record<'task_privileged' | 'idle_deployment', boolean> &
    Record<`${Tier}_resource_requirements`, object> &
    Record<'deployment_type' | 'image' | 'image_version' | 'postgres_data_path' | 'hostname', string> &
    Record<`service_${'type' | 'labels' | 'annotations'}` | `loadbalancer_${'protocol' | 'class'}`, string> &
    Record<`ingress_${'type' | 'annotations' | 'tls_secret' | 'path' | 'path_type'}`, string> &
    Record<`ingress_${'class_name' | 'controller'}`, string> &
    Record<`route_${'host' | 'tls_secret' | 'tls_termination_mechanism'}`, string> & {
      ingress_hosts: { hostname?: string; tls_secret?: string }[]
    }
>

export type Awx = KubeObject<AwxSpec>

/** Labels under `app.kubernetes.io/`. */
export function appLabels(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).map(([key, value]) => [`app.kubernetes.io/${key}`, value]))
}

/** An AWX resource as one release of the operator sees it. */
export class AwxInstall {
  readonly name: string
  readonly spec: AwxSpec
  readonly labels: Labels

  constructor(
    readonly resource: Awx,
    private readonly release: string,
    versionLabel = release,
  ) {
    this.name = resource.metadata.name
    this.spec = resource.spec ?? {}
    const type = this.spec.deployment_type ?? 'awx'
    const owner = { 'part-of': this.name, 'managed-by': `${type}-operator`, component: type }
    this.labels = appLabels({ ...owner, 'operator-version': versionLabel })
  }

  get appVersion(): string {
    return this.spec.image_version ?? (this.since('2.5.0') ? '24.6.1' : '22.0.0')
  }

  get image(): string {
    return `${this.spec.image ?? 'quay.io/ansible/awx'}:${this.appVersion}`
  }

  get passthrough(): boolean {
    return this.is('ingress_type', 'route') && this.is('route_tls_termination_mechanism', 'passthrough')
  }

  since(release: string): boolean {
    return gte(this.release, release)
  }

  is(field: keyof AwxSpec, value: string): boolean {
    return String(this.spec[field]).toLowerCase() === value
  }

  child(name: string, labels: Labels = {}): Metadata {
    return childOf(this.resource, name, { ...this.labels, ...labels })
  }

  /** Before 2.0.0, one Deployment holds both tiers. */
  deploymentName(tier: Tier): string {
    return this.since('2.0.0') ? `${this.name}-${tier}` : this.name
  }

  selector(tier: Tier): Labels {
    const { 'app.kubernetes.io/operator-version': version, 'app.kubernetes.io/part-of': partOf, ...rest } = this.labels
    return { ...rest, ...appLabels({ name: this.deploymentName(tier) }) }
  }

  /** The count in the tier's manifest. Undefined leaves it out. */
  replicas(tier: Tier): number | undefined {
    const shared = this.spec.replicas ?? 1
    const own = this.spec[`${tier}_replicas`]
    if (this.spec.idle_deployment) return 0
    if (!this.since('2.0.0')) return shared
    if (!this.since('2.5.0')) return own || shared || undefined
    if (this.since('2.18.0') && this.spec[`${tier}_manage_replicas`] === false) return undefined
    return own ?? shared
  }
}
