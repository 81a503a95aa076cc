import { readApp } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { isProblem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import type { Container } from './container-edits'
import { readDeployNote } from './deploy-annotation'
import { remove } from './intents'
import { planRelease } from './plan-release'
import { readRevisions } from './revisions'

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
  revisionsUnknown?: boolean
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

/** If an owner cannot tell, the control says why. */
function findHistory(facts: Facts, workload: Workload): Workload {
  try {
    return ask(facts, (owner) => owner.deliver?.(facts, workload))?.history ?? workload
  } catch (error) {
    if (!isProblem(error)) throw error
    return workload
  }
}

export function releaseView(facts: Facts, target: Target): ReleaseView {
  const { root, components } = readApp(facts, target)
  const ref = refOf(root)
  const template = readDeployNote(root)?.template
  const serving = components.find((component) => component.workload === root)?.workload
  const workload = serving && findHistory(facts, serving)
  const containers = workload?.spec?.template.spec?.containers?.map(containerView) ?? []
  const [first] = containers
  const read = workload && readRevisions(facts, workload)
  const revisions = (read && ifReadable(read)) ?? []
  return {
    root: ref,
    template,
    remove:
      template === undefined
        ? undefined
        : planControl(facts, () => remove.plan({ type: 'remove', target: ref }, facts)),
    containers,
    change:
      first &&
      planControl(facts, () =>
        planRelease(facts, readOwnerChain(facts, root), { container: first.name, image: `${first.image}-next` }),
      ),
    revisionsUnknown: read && isUnknown(read),
    revisions: revisions.slice(0, MAX_REVISIONS).map(({ revision, createdAt, template: pod }) => ({
      revision,
      createdAt,
      images: pod.spec?.containers.map(({ image = '' }) => image) ?? [],
    })),
  }
}
