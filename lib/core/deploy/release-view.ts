import { appOf } from '@/lib/core/apps/app'
import { type Control, controlOf } from '@/lib/core/changes/control'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { type ObjectRef, refOf } from '@/lib/core/kube/objects'
import type { Container } from './container-edits'
import { deployOf } from './mark'
import { revisionsOf } from './revisions'

const MAX_REVISIONS = 10

export interface ContainerView {
  name: string
  image: string
  cpu?: string
  memory?: string
  cpuLimit?: string
  memoryLimit?: string
  /** Names only: values never reach a page. */
  env: string[]
}

export interface ReleaseView {
  root: ObjectRef
  /** The template, if the app was deployed with Trimtab. Only then can it be removed. */
  template?: string
  remove?: Control
  /** None where an operator sets them. */
  containers: ContainerView[]
  change?: Control
  /** Newest first. */
  revisions: { revision: number; createdAt?: string; images: string[] }[]
}

function containerView({ name, image = '', resources, env = [] }: Container): ContainerView {
  const { requests = {}, limits = {} } = resources ?? {}
  const names = [...new Set(env.map((entry) => entry.name))]
  return {
    name,
    image,
    cpu: requests.cpu,
    memory: requests.memory,
    cpuLimit: limits.cpu,
    memoryLimit: limits.memory,
    env: names,
  }
}

export function releaseView(facts: Facts, target: Target): ReleaseView {
  const { root, components } = appOf(facts, target)
  const ref = refOf(root)
  const template = deployOf(root)?.template
  const workload = components.find((component) => component.workload === root)?.workload
  const containers = workload?.spec?.template.spec?.containers.map(containerView) ?? []
  const [first] = containers
  const revisions = (workload && revisionsOf(facts, workload).value) ?? []
  return {
    root: ref,
    template,
    remove: template === undefined ? undefined : controlOf(facts, { type: 'remove', target: ref }),
    containers,
    change:
      first &&
      controlOf(facts, {
        type: 'configure',
        target: ref,
        settings: { container: first.name, image: `${first.image}-next` },
      }),
    revisions: revisions.slice(0, MAX_REVISIONS).map(({ revision, createdAt, template: pod }) => ({
      revision,
      createdAt,
      images: pod.spec?.containers.map(({ image = '' }) => image) ?? [],
    })),
  }
}
